from django.dispatch import Signal

# Both carry `entries`, each with its `message`, and `readings`, in the same order. Each message is
# announced once, when it is first triaged.
#
# Before anything is written or locked. Receivers may set `place`, `urgency`, `urgent` and `state`.
entries_drafted = Signal()
# Inside the transaction that shows them to staff, after restrictions. Receivers must be quick.
entries_saved = Signal()

# Inside the transaction, with `category` and `message_ids`.
messages_restricted = Signal()
# Inside the transaction, with `category` and `message_ids`, after their holds in it have ended.
messages_released = Signal()
# Inside the transaction, with `user` and `message_ids`, after a person marked them urgent or not.
urgency_marked = Signal()
# Inside the transaction and after restrictions, with the `entry` whose translation `user` has changed.
message_translated = Signal()
# Inside the transaction, with `user` and the `gained` categories, after a role, limit or clearance changed.
access_changed = Signal()
