from django.dispatch import Signal

# Inside the transaction, with `category` and `message_ids`.
messages_restricted = Signal()
# Inside the transaction, with `category` and `message_ids`, after any holds that they had in it have ended.
# `freed` are those that had one.
messages_released = Signal()
# Inside the transaction, with `user` and `message_ids`, after a person marked them urgent or not.
urgency_marked = Signal()
# Inside the transaction, with `user` and the `gained` categories, after a role, limit or clearance changed.
access_changed = Signal()
# Inside the transaction, after `user` changed `what` a `category` holds by: its "keywords" or its "screen".
holds_weakened = Signal()
# Inside the transaction, when a release has brought other rules for word forms.
forms_changed = Signal()
