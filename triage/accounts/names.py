from django.db import transaction

from triage.accounts.audit import audit
from triage.accounts.models import User


def change_name(by: User, user: User, full_name: str) -> None:
    """It is logged, since colleagues go by the name, and someone could take another's."""
    before, user.full_name = user.full_name, full_name
    user.clean()
    if user.full_name != before:
        with transaction.atomic():
            user.save(update_fields=["full_name"])
            audit(by, "name changed", f"{user.username}: {user.full_name}")
