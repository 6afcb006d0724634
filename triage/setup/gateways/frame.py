from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ingest.models import Gateway, Outgoing
from triage.accounts.models import User
from triage.core.abilities import Can
from triage.core.frame import Notice, notice
from triage.setup.gateways.health import warnings_of
from triage.setup.gateways.outbox import ATTENTION, listed_texts


@notice(Can.DECIDE)
def own_texts_went_wrong(user: User) -> Notice | None:
    if not Outgoing.objects.filter(author_id=user.pk, needs_attention=True).exists():
        return None  # Most pages then skip the access rule's query.
    if count := listed_texts(user, ATTENTION).filter(author_id=user.pk).count():
        text = ngettext(
            "%d text of yours may not have arrived.", "%d texts of yours may not have arrived.", count
        )
        return Notice(text % count, f"{reverse('gateways:outbox')}?state={ATTENTION}")
    return None


@notice(Can.SUPERVISE)
def gateway_is_unwell(user: User) -> Notice | None:
    for gateway in Gateway.objects.all():
        if warnings := warnings_of(gateway):
            url = reverse("gateways:show", args=[gateway.pk]) if user.can(Can.ADMINISTER) else ""
            return Notice(
                _("Gateway %(name)s: %(warning)s") % {"name": gateway.name, "warning": warnings[0]}, url
            )
    return None
