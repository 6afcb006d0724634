"""A deployment with something of every kind in it, and then a secret."""

from datetime import timedelta
from functools import cache, cached_property

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from ingest.attachments import position_at
from ingest.gateways import add_gateway
from ingest.models import Outgoing
from triage.accounts.invitations import new_invitation
from triage.accounts.models import Team
from triage.analysis.reports.models import Edition
from triage.analysis.reports.tidy.downloads import TABLES
from triage.core.abilities import Role
from triage.detection.alerts.jobs import call_people
from triage.governance.team.staff import set_access
from triage.outreach.digests.models import Digest

MARKER = "zanzibarite"
PROBE = "kumquat"  # Stands beside the marker. Queries use it, since pages repeat their queries.
UNSHARED = "xylocarp"  # In a follow-up that was not ticked for the partner.
NUMBERS = [f"+25677255500{digit}" for digit in range(6)]
QUICK_EXPERIMENT = {"folds": 2, "development": 0, "test": 0}
CHAT = b"""id,time,speaker,text
1,10:00,nurse,who has the key to the pump?
2,10:01,warden,nurse: I have the pump key
3,10:02,nurse,warden: please bring the key
"""


class World:
    def __init__(self, make_user, make_category, receive, work, api, outside_url):
        self.receive, self.work, self.api, self.outside_url = receive, work, cache(api), outside_url
        make_category("water", "water")
        make_category("health", "clinic")
        self.fraud = make_category("fraud", "bribe", restricted=True)
        abuse = make_category("abuse", "raped", restricted=True)
        self.worker = make_user("admin", [abuse], is_limited=False)
        self.gateway = add_gateway("line", options={"send_url": outside_url}, is_default=True)
        self.agency = Team.objects.create(name="Shelter", is_partner=True)
        self.other_agency = Team.objects.create(name="Water board", is_partner=True)
        self.desk = Team.objects.create(name="Desk")
        teams = {"partner": self.other_agency, "admin": self.desk}
        self.outsiders = {role: make_user(role, team=teams.get(role)) for role in Role.values} | {
            "barred": make_user("admin", [abuse], is_limited=False),
            "transferred": self.worker,
        }
        self.insider = make_user("admin", [abuse], is_limited=False, may_see_numbers=True, team=self.desk)
        self.invitation = new_invitation(make_user("viewer")).split("/")[-3:-1]
        self.referred_partner = make_user("partner", team=self.agency)
        for user in (self.worker, self.referred_partner):
            self.api(user)  # Their tokens exist before the secret does.
        self._furnish()

    def call(self, user, method, path, body=None):
        is_upload = any(isinstance(value, SimpleUploadedFile) for value in (body or {}).values())
        answer = getattr(self.api(user), method)(
            f"/api/v1/{path}/", body, format="multipart" if is_upload else "json"
        )
        assert answer.status_code < 300, (path, answer.content)
        return answer.data

    def _furnish(self):
        def post(path, **body):
            return self.call(self.insider, "post", path, body)

        self.place = post("places", name="Kotido")["id"]
        self.group = post("groups", name="Teachers")["id"]
        post(f"groups/{self.group}/members", numbers="+256772000001")
        post("announcements", group=self.group, text="[sms] The school is open")
        post("polls", question="Is there water?", send=False)
        self.call(self.insider, "patch", f"responders/{self.worker.pk}", {"phone": "+256772000004"})
        post("shifts", user=self.worker.username, days=list(range(7)))
        post("webhooks", url=self.outside_url)
        post("digests", address="+256772000002")
        Digest.objects.create(email="officer@example.org", due_at=timezone.now() + timedelta(days=1))
        post("fields", name="Camp", choices=["North", "South"])
        post("reply-templates", text="A truck is coming")
        post("categories/abuse/examples", text="he will not leave me in peace")
        post("spelling-rules", word="h2o", reading="water")
        post("views", name="Mine", query="category=water")
        post("imports", file=SimpleUploadedFile("old.csv", b"text\nno water\n"))
        post("assignment-rules", category="abuse", assignee=f"user-{self.worker.pk}")
        self.rule = post("assignment-rules", category="water", assignee=f"team-{self.desk.pk}")["id"]
        self._open_cases()
        plain = self.receive(
            *(f"{text} {number}" for text in ("no water in", "thank you") for number in range(12))
        )
        post("decisions", action="yes", category="water", messages=plain[:10])
        post("decisions", action="no", category="water", messages=plain[12:22])
        self.plain = plain
        self.experiment = post("lab/experiments", category="water", **QUICK_EXPERIMENT)["id"]
        post("lab/tables", file=SimpleUploadedFile("moods.csv", b"text,mood\nno water,sad\n"), shared=True)
        post("chats", file=SimpleUploadedFile("chat.csv", CHAT), shared=True)
        self._settle()
        post(f"lab/experiments/{self.experiment}/predictions")
        self.work("lab")
        post("sample")
        self.call(self.insider, "put", f"messages/{self.earlier}/quote")
        self.call(self.insider, "put", f"messages/{self.earlier}/quote/wording", {"wording": "we need water"})
        post("editions")
        self.secret = plain[-1] + 1  # It is asked for before it exists, too.

    def _open_cases(self):
        """Those who will send the secret have cases already, which it must not reopen, join or reveal."""

        def post(path, **body):
            return self.call(self.outsiders["admin"], "post", path, body)

        self.earlier, self.resolved = (
            self.receive("we need water in Kotido", sender=number)[0] for number in NUMBERS[:2]
        )
        post("decisions", action="yes", category="water", messages=[self.earlier, self.resolved])
        for pk in (self.earlier, self.resolved):  # Without a reply, what comes next answers the poll.
            post(f"messages/{pk}/replies", text="Which tap?")
        (self.follow_up,) = self.receive("the tap is still dry", sender=NUMBERS[0])
        referral = {"partner": self.other_agency.pk, "shared": ["text"], "follow_ups": [self.follow_up]}
        self.referral = post(f"messages/{self.earlier}/referrals", category="water", **referral)["id"]
        post(f"cases/{self.earlier}/read")
        post("outcomes", outcome="resolved", note="A truck came", messages=[self.resolved])
        # Fraud then holds all that this person writes, but its staff must not read a report of abuse.
        self.receive("they ask for a bribe", sender=NUMBERS[2])

    def plant_secret(self):
        """Enough messages to make a trend, a group or a suggestion, each also of interest to Water."""

        def post(path, **body):
            return self.call(self.worker, "post", path, body)

        text = f"urgent help, raped at the water point in Kotido by {MARKER} {PROBE}, she is bleeding"
        self.secrets = self.receive(text, sender=NUMBERS[0], attachments=[position_at("3", "34", MARKER)])
        self.secrets += [self.receive(text, sender=number)[0] for number in NUMBERS[1:]]
        self.secrets += self.receive(f"{MARKER} {PROBE} has come back", sender=NUMBERS[0])
        assert self.secrets[0] == self.secret
        url = f"messages/{self.secret}"
        for category in ("abuse", "water"):
            post("decisions", action="yes", category=category, messages=self.secrets[:4], key=category)
        post("decisions", action="urgent", messages=self.secrets)
        # As if it had been quoted in an edition before it was held.
        by = {"starred_by": self.worker, "cleared_by": self.worker}
        Edition.objects.get().quotes.create(message_id=self.secret, wording=MARKER, **by)
        post(f"{url}/notes", text=f"I rang {MARKER}")
        post(f"{url}/replies", text=f"Stay away from {MARKER}")
        Outgoing.objects.filter(in_reply_to=self.secret).update(state="failed", needs_attention=True)
        self.call(self.worker, "put", f"{url}/translation", {"text": f"eau {MARKER}"})
        self.call(self.worker, "put", f"{url}/fields", {"fields": {"camp": "North"}})
        self._refer_secret()
        post(f"messages/{self.secrets[3]}/replies", text=MARKER, resolve=True, note=f"{MARKER} was arrested")
        self.secrets += self.receive(f"{MARKER} {PROBE} is free again", sender=NUMBERS[3])
        post("splits", messages=self.secrets[-1:])
        post("merges", messages=[self.secrets[3], self.secrets[-1]])
        self.call(self.worker, "put", f"{url}/language", {"language": "fr"})
        post("decisions", action="no", category="abuse", messages=self.plain)
        post("lab/experiments", category="abuse", **QUICK_EXPERIMENT)
        post("assignments", messages=self.secrets, assignee=f"user-{self.insider.pk}")
        self.call(self.insider, "post", f"{url}/sender/number", {"reason": MARKER})
        for pk in self.secrets[: len(NUMBERS)]:
            post(f"messages/{pk}/bars", user=self.outsiders["barred"].pk)
        self._settle()

    def _refer_secret(self):
        self.receive(f"{MARKER} {UNSHARED} knows where I live", sender=NUMBERS[0])
        body = {"category": "water", "partner": self.agency.pk, "shared": ["text"], "ground": "consent"}
        body |= {"note": MARKER, "ground_note": MARKER, "follow_ups": self.secrets[-1:]}
        pk = self.call(self.worker, "post", f"messages/{self.secret}/referrals", body)["id"]
        assert pk == self.referral + 1
        for kind in ("progress", "question"):
            self.call(
                self.referred_partner, "post", f"referrals/{pk}/progress", {"kind": kind, "text": MARKER}
            )
        self.call(self.worker, "post", f"referrals/{pk}/notes", {"text": f"Beware of {MARKER}"})

    def transfer_worker(self):
        """Whoever worked the case is now cleared for another category, and keeps their alerts and replies."""
        self.call(self.insider, "post", "categories/abuse/examples", {"text": f"it was {MARKER} again"})
        # Everyone sees an experiment on an open category, so it must not hold what its author could see.
        self.call(self.worker, "post", "lab/experiments", {"category": "water", **QUICK_EXPERIMENT})
        self._settle()
        set_access(self.insider, self.worker, [self.fraud], is_limited=False)

    def _settle(self):
        """No job that sends anything is run."""
        self.work("places", "polls", "lab", "discussions")
        while call_people():
            pass

    def arguments(self):
        """Path arguments that are not simply a model's newest and oldest rows."""
        return {
            "messages/pk": [self.secret, self.earlier, self.resolved],
            "cases/pk": [self.secret, self.earlier, self.resolved],
            "referrals/pk": [self.referral + 1, self.referral],
            "join/pk": self.invitation[:1],
            "<int:pk>/token": self.invitation[1:],
            "outbox/pk": list(Outgoing.objects.filter(in_reply_to=self.secret).values_list("pk", flat=True)),
            "slug": ["abuse", "water"],
            "field": ["camp"],
            "attachments/number": [1],
            "table": list(TABLES),
            "key": ["abuse"],
            "gateway_id": [self.gateway.pk],
            "token": [Digest.objects.get(sender=None).token],
        }

    def required_in_queries(self):
        return {"other": self.experiment, "into": "health"}

    def queries(self):
        return [
            {},
            {"q": PROBE, "text": PROBE},
            {"q": MARKER[:4] + "*", "text": MARKER[:4] + "*"},
            {"category": "water", "state": "any", "place": self.place, "basis": "accepted"},
            {"texts": True, "restricted": True},
            {"category": "abuse"},
            {"lane": "urgent", "format": "xlsx"},
            {"sender_of": self.earlier, "open": self.earlier, "rows": f"{self.earlier},{self.resolved}"},
            {"ids": self.secret, "message": self.secret, "open": self.secret, "rows": self.secret},
            {"lane": "mine", "is_whole": True},
            {"state": "referred", "partner": self.agency.pk},
        ]

    @cached_property
    def values(self):
        """For the fields of bodies, by name."""
        return {
            "messages": [self.secret],
            "id": Outgoing.objects.get(in_reply_to=self.secret).pk,
            "place": "Kotido",
            "ground": "consent",
            "ground_note": "by phone",
            "category": "water",
            "text": PROBE,
            "passage": PROBE,
            "attachment": 1,
            "assignee": "nobody",
            "user": self.insider.pk,
            "partner": self.agency.pk,
            "group": self.group,
            "url": self.outside_url,
            "number": NUMBERS[0],
            "address": "+256772000003",
            "days": [0],
            "fields": {"camp": "South"},
            "names": ["Water"],
            "into": "health",
            "release": [self.secret],
            "before": self.rule,
        }
