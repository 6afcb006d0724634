"""How other apps clear what they hold about people.

Rows that point at a `Message` or a `Sender` need no receiver: erasure treats them as if their
target had been deleted. These are for the rest, such as copies, word lists and models.
"""

from django.dispatch import Signal

# Inside the transaction and before anything is cleared, with `message_ids`, whose texts are being
# erased or redacted, and `person`: the `Sender` at an erasure, and otherwise None. Receivers must be quick.
forgetting = Signal()

# Outside any transaction, with the `number` that is being erased. It may never have sent a message.
# It is sent for each of the person's addresses, and may be sent again. A receiver returns a true value
# if it found something that any admin may learn of.
erasing_number = Signal()

# The same, with `hashes`, when a restored backup has no sender from whom to learn the number.
erasing_hashes = Signal()

# Before the last step of an erasure. A receiver returns True if it may still store some of the person's
# data, and the erasure is then tried again later.
erasure_ending = Signal()

# Outside any transaction, about once an hour while a retention period is set. Receivers delete what
# they have kept since before `cutoff`, in short transactions.
retention_due = Signal()

# After a restore, outside any transaction. Receivers apply their own lines of the journal again.
journal_replaying = Signal()
