from django.db.models import Exists, OuterRef, QuerySet

from triage.accounts.models import User
from triage.accounts.two_factor import enrolled_users


def people() -> QuerySet[User]:
    """Everyone, with what the Team page shows of them. Closed accounts come last."""
    return (
        User.objects.annotate(has_two_factor=Exists(enrolled_users().filter(pk=OuterRef("pk"))))
        .select_related("team")
        .prefetch_related("categories")
        .order_by("-is_active", "username")
    )
