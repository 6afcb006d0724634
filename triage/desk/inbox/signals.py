from django.dispatch import Signal

# Inside the transaction, before `user` ends the needs of `message_ids` in `category`, or in all for None.
# A receiver ends what depends on those needs, and adds a warning of that to `objections`.
needs_ending = Signal()
# With `message_ids` that are about to join a case. A receiver returns those that answer a question of ours.
finding_answers = Signal()
# A receiver returns the ids of the messages that `partner_id` now has, as far as `user` may know.
finding_referred = Signal()
# Inside the transaction, with `message_ids`, after Undo or a split has changed their needs or their cases.
needs_changed = Signal()
