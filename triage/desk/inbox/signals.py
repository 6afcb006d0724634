from django.dispatch import Signal

# Inside the transaction, before `user` ends the cases of `message_ids` in `category`, or in all for None.
# A receiver ends what depends on those cases. It returns a warning of that for the user, or None.
cases_ending = Signal()
