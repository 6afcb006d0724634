from django.dispatch import Signal

# Both are sent after the commit, to wake workers. The database is the record of what is waiting.
messages_stored = Signal()  # ids: the new messages
text_queued = Signal()

# Before an `outgoing` text is queued again. A receiver may shorten its life, or raise InputError.
resending = Signal()
