"""The first release stored sets of categories as bits, and gave a removed category's bit to the next one."""

from tests.support.released_schema import old, upgrade  # noqa: F401
from triage.accounts.models import User
from triage.desk.quality.estimates import estimates_for
from triage.desk.quality.models import Draw
from triage.governance.team.audit_log import readable_detail, readable_events


def test_audit_events_and_samples_keep_their_categories_and_a_freed_bit_opens_nothing(old):  # noqa: F811
    def category(name, slot, **fields):
        old("accounts.AuditEvent", action="category added", detail=name)
        return old("categories.Category", name=name, slug=name.lower(), slot=slot, **fields)

    def event(detail, **bits):
        old("accounts.AuditEvent", action="noted", detail=detail, **bits)

    water, abuse = category("Water", 0), category("Abuse", 62, restricted=True)
    event("open")
    event("of the removed one", held=1 << 5)
    event("of both", held=1 << 5 | 1 << 62)
    event("7 by the removed one's staff", cleared=1 << 5)
    old("accounts.AuditEvent", action="category removed", detail="Trafficking")
    fraud, never_had = category("Fraud", 5, restricted=True), 1 << 9
    event("of fraud", held=1 << 5)
    event("of a freed bit", held=never_had)
    event("3 by abuse staff", cleared=1 << 62)
    for cleared in (abuse, fraud):
        cleared.members.add(old("accounts.User", username=cleared.slug, role="supervisor"))
    admin = old("accounts.User", username="admin", role="admin")
    sample, message = old("quality.Sample", user=admin), old("ingest.Message", text="dry", stage="done")
    for each in (water, abuse):
        old("quality.Tail", sample=sample, category=each, size=100)
    for in_tails, belongs in [(1 | 1 << 5 | 1 << 62, 1 << 5 | 1 << 62), (1, 1), (1, 0)]:
        old("quality.Draw", sample=sample, message=message, status=1, in_tails=in_tails, belongs=belongs)

    upgrade()

    def log(name):
        return {
            readable_detail(each) for each in readable_events(User.objects.get(username=name), action="noted")
        }

    common = {"open", "… by the removed one's staff"}
    assert log("admin") == {*common, "… by abuse staff"}
    assert log("abuse") == {*common, "3 by abuse staff", "of both"}
    assert log("fraud") == {*common, "… by abuse staff", "of fraud"}
    assert Draw.objects.first().belongs_in == [abuse.pk]
    estimates = estimates_for(User.objects.get(username="abuse"))
    assert [(each.category.slug, each.reviewed, each.found) for each in estimates] == [
        ("abuse", 1, 1),
        ("water", 3, 1),
    ]
