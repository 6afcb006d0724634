from django.dispatch import Signal

# Both are sent after the commit, to wake workers. The database is the record of what is waiting.
messages_stored = Signal()  # ids: the new messages
text_queued = Signal()

# Before an `outgoing` text is queued again. A receiver may shorten its life, or raise InputError.
resending = Signal()

# Inside the transaction, when a repeat has brought the attachments of the stored `message_id`.
attachments_added = Signal()

# With the `drafts` that catching up is about to store. A receiver returns the fingerprints to leave out.
finding_unwanted = Signal()
