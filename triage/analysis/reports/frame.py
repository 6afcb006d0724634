from django.db.models import Exists, OuterRef, Subquery

from ingest.models import Message
from triage.accounts.models import User
from triage.analysis.reports.models import Quote
from triage.categories.access.visibility import holds_on
from triage.core.abilities import Can
from triage.desk.inbox.panels import PanelContext, panel


@panel("more", "reports/star.html", Can.DECIDE, order=40)
def star_for_the_report(user: User, message: Message) -> PanelContext:
    wording = Subquery(Quote.objects.filter(message=OuterRef("pk")).values("wording"))
    unrestricted = Message.objects.filter(~Exists(holds_on("pk")), pk=message.pk)
    for found in unrestricted.values_list(wording, flat=True):
        return {"is_starred": found is not None, "is_cleared": bool(found)}
    return None
