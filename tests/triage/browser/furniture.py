"""An installation with something in every list, made through the API as its users would make it."""

import csv
import io
from datetime import timedelta
from urllib.parse import urlsplit

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from ingest.attachments import position_at
from ingest.intake import Incoming, store
from ingest.models import Gateway, Message, Outgoing
from tests.support.gazetteers import geojson, square
from triage.accounts.models import User
from triage.detection.alerts.models import Notification
from triage.outreach.digests.models import Digest
from triage.outreach.digests.sending import send_due

PASSWORD = "a few words together"
REPORTS = [
    "The borehole is broken and we have no watr since Monday",
    "Please help, my child is trapped under the house and bleeding",
    "My uncle beats me every night",
    "لا يوجد ماء في المخيم منذ ثلاثة أيام",
    "Nou pa gen dlo ak manje nan Delmas, rele 50937001122",
    "We need clean water at the school",
    "The water truck did not come",
    *(f"When will you register {who} for the cash transfer" for who in ("us", "my family", "widows")),
    *["Thank you for the news"] * 2,
]


def table(name, *rows):
    content = io.StringIO()
    csv.writer(content).writerows(rows)
    return SimpleUploadedFile(name.replace("/", ""), content.getvalue().encode())


def printable(text):
    """For the few fields that refuse control characters."""
    return "".join(filter(str.isprintable, text))


class Furniture:
    """`typed(words)` gives what goes into a free-text field. `paths` are pages that no link leads to."""

    def __init__(self, api, work, outside, typed=str, inbox_only=False):
        self.api, self.work, self.outside, self.typed = api, work, outside, typed
        self.admin = User.objects.create(username="admin", role="admin", may_see_numbers=True)
        self.admin.set_password(PASSWORD)
        self.admin.save()
        self.client = api(self.admin)
        self.paths = []
        self.add_places()
        self.add_categories()
        self.add_people()
        self.add_messages()
        self.work_on_messages()
        if not inbox_only:
            self.add_outreach()
            self.add_files()
            self.add_experiments()
            self.add_chat()

    def send(self, path, method="post", client=None, **fields):
        kind = "multipart" if "file" in fields else "json"
        answer = getattr(client or self.client, method)(f"/api/v1/{path}/", fields, format=kind)
        assert answer.status_code < 300, (path, answer.content)
        return answer.json() if answer.content else None

    def add_places(self):
        typed = self.typed
        names = {"W1": typed("Carrefour"), "W2": "Delmas", "W3": "Jacmel"}
        shapes = [({"pcode": code, "name": names[code]}, square(at, 18)) for at, code in enumerate(names)]
        self.send("place-imports", file=SimpleUploadedFile("districts.geojson", geojson(*shapes).encode()))
        camp = self.send("places", name=typed("North camp"), parent="W1")
        self.send(f"places/{camp['id']}/spellings", name=typed("Kan Nò"))
        self.paths.append(f"/places/{camp['id']}/")

    def add_categories(self):
        typed = self.typed
        self.water = self.send(
            "categories", name=printable(typed("Water")), keywords="water, borehole, dlo, ماء"
        )["slug"]
        abuse = self.send("categories", name=printable(typed("Abuse")), keywords="beats", restricted=True)
        self.abuse = abuse["slug"]
        self.send("categories", name="Health", keywords="clinic, bleeding")
        self.send(f"categories/{self.water}/keywords", text=typed("tap"), strength="hint")
        self.send("spelling-rules", word="bh", reading=typed("bore hole"))
        self.send(
            "reply-templates",
            category=self.water,
            name=typed("Truck"),
            text=typed("A truck comes today"),
            translations={"fr": typed("Un camion arrive")},
        )
        self.send("acknowledgement", "put", text=typed("Received"), enabled=False)

    def add_people(self):
        typed = self.typed
        self.send("organisation", "patch", name=typed("Relief"))
        self.team = self.send("teams", name=typed("Logistics"))["id"]
        self.agency = self.send("teams", name=typed("Red Cross"), is_partner=True)["id"]
        self.send(
            "users",
            username="analyst",
            full_name=printable(typed("Field Analyst")),
            role="analyst",
            team=self.team,
        )
        invited = self.send("invitations", username="invited", role="viewer")
        self.paths.append(urlsplit(invited["link"]).path)
        self.send("users", username="partner", role="partner", team=self.agency)
        self.analyst, self.partner = (User.objects.get(username=name) for name in ("analyst", "partner"))
        access = {"role": "admin", "categories": [self.abuse], "may_see_numbers": True, "is_limited": False}
        self.send(f"users/{self.admin.pk}", "put", **access)
        self.send("users", username="counsellor", role="supervisor", categories=[self.abuse])
        self.send("tokens", name=typed("Dashboard"), password=PASSWORD)
        options = {"send_url": self.outside.url}
        self.gateway = self.send(
            "gateways", name=printable(typed("Short code")), kind="json", options=options
        )["id"]
        kannel = self.send(
            "gateways", name="Modem", kind="kannel", options={"smsc": printable(typed("smsc"))}
        )
        self.paths.append(f"/gateways/{kannel['id']}/")
        self.send(f"responders/{self.admin.pk}", "patch", phone="+256700000100")
        self.send("shifts", user="admin", days=list(range(7)))
        self.send("shifts", user="analyst", category=self.water, days=[0, 1], starts="08:00", ends="17:00")

    def add_messages(self):
        typed = self.typed
        incoming = [
            Incoming(text=typed(text), sender=f"+2567720001{index:02}", place="W1" if index % 2 else "Delmas")
            for index, text in enumerate(REPORTS)
        ]
        position = [position_at("0", "0", typed("Behind the school"))]
        incoming.append(Incoming("No water", typed("Radio"), place=typed("Market"), attachments=position))
        self.paths.append("/attachments/")
        self.ids = [stored.id for stored in store(Gateway.objects.get(pk=self.gateway), incoming)]
        for days, pk in enumerate(self.ids[5:]):
            Message.objects.filter(pk=pk).update(received_at=timezone.now() - timedelta(days=days))
        self.ids.append(self.send("reports", text=typed("Dirty water"), place=typed("Upper village"))["id"])
        self.work("alerts", "places")
        self.paths += [f"/a/{Notification.objects.earliest('pk').pk}/"]
        self.send("webhooks", url=f"{self.outside.url}/alerts", category=self.water)

    def work_on_messages(self):
        typed, (broken, _trapped, beaten, *_others) = self.typed, self.ids
        self.send("decisions", action="yes", category=self.water, messages=[broken])
        self.send("decisions", action="yes", category=self.abuse, messages=[beaten])
        self.send("decisions", action="unsure", category=self.water, messages=[self.ids[6]])
        self.send("assignments", messages=[broken], assignee=f"team-{self.team}")
        self.send(f"messages/{broken}/notes", text=typed("I called the engineer"))
        for note in ("Did she answer?", "Yes, she comes tomorrow"):
            self.send(f"messages/{broken}/notes", text=note)
        self.send(f"messages/{broken}/translation", "put", text=typed("Le forage est en panne"))
        self.send(f"messages/{broken}/replies", text=typed("We are coming"))
        self.send(f"messages/{broken}/sender/number", reason=typed("To call back"))
        self.send(f"messages/{broken}/place", "put", place="W2", name=typed("Old well"), name_is="inside")
        self.send(f"messages/{beaten}/needs", text=typed("A family needs water"), category=self.water)
        self.send(f"messages/{beaten}/bars", user=self.analyst.pk)
        referral = {"partner": self.agency, "shared": ["text", "translation", "place", "received_at"]}
        referred = self.send(
            f"messages/{broken}/referrals", category=self.water, note=typed("Can you fix it"), **referral
        )["id"]
        self.send(
            f"referrals/{referred}/progress",
            client=self.api(self.partner),
            kind="question",
            text=typed("Which one"),
        )
        self.send(f"referrals/{referred}/notes", text=typed("The one at the school"))
        store(None, [Incoming(text=typed("Nobody has come"), sender="+256772000100")])
        self.send("assignment-rules", category=self.water, assignee=f"team-{self.team}")
        ground = {"ground": "child_protection", "ground_note": typed("A minor")}
        self.send(f"messages/{beaten}/referrals", category=self.abuse, **referral, **ground)
        self.send("views", name=typed("Wells"), query=f"category={self.water}&q=borehole")
        Outgoing.objects.filter(purpose="reply").update(state="failed", reason=typed("Refused"))
        self.work()
        self.send("sample")
        for pk in self.ids[0], self.ids[3]:
            self.send(f"messages/{pk}/quote", "put")
        self.send(f"messages/{broken}/quote/wording", "put", wording=typed("The borehole is broken"))
        today = {"since": timezone.localdate(), "until": timezone.localdate()}
        self.send("weekly-report/text", "put", section="said", text=typed("Water came first"), **today)
        self.send("editions", **today)
        self.paths += [f"/messages/{broken}/context/", f"/referrals/{referred}/"]
        self.paths += [f"/messages/{broken}/", f"/messages/{beaten}/", "/inbox/groups/?lane=unsorted"]
        self.paths += [f"/inbox/?category={self.water}", "/inbox/?lane=overdue", f"/keywords/{self.water}/"]
        self.paths.append("/inbox/?lane=all")

    def add_outreach(self):
        typed = self.typed
        group = self.send("groups", name=typed("Officers"))["id"]
        numbers = [f"+25677200020{digit}" for digit in range(3)]
        self.send(f"groups/{group}/members", numbers="\n".join(numbers))
        posted = self.send("announcements", group=group, text=typed("The clinic opens at nine") + " [sms]")
        self.paths.append(f"/mailings/{posted['account']['mailing']}/")
        choices = [typed("Yes"), "No"]
        poll = self.send(
            "polls", question=typed("Is your water safe"), choices=choices, group=group, send=True
        )
        self.work("polls", "announcements")
        Outgoing.objects.filter(purpose="bulk").update(state="sent")
        answers = ["1", typed("1 or 2"), typed("My goats were stolen")]
        store(
            None, [Incoming(text=text, sender=number) for text, number in zip(answers, numbers, strict=True)]
        )
        self.work("polls")
        self.paths.append(f"/polls/{poll['id']}/?kind=off_topic")
        self.paths.append(f"/polls/{poll['id']}/settle/")
        self.send("digests", address="+256772000300", place="W1", officer=typed("District officer"))
        send_due(timezone.now() + timedelta(days=7))
        by_mail = Digest.objects.create(
            email="officer@example.org", due_at=timezone.now() + timedelta(days=9)
        )
        self.paths.append(f"/digests/stop/{by_mail.token}/")

    def add_files(self):
        typed = self.typed
        rows = [
            ["text", "date", typed("Remark"), "category"],
            [typed("No food"), "2026-03-14", "", ""],
            ["Help", typed("Soon"), "", ""],
        ]
        done = self.send("imports", file=table(typed("New") + ".csv", *rows))
        draft = self.send("imports", file=table(typed("Old") + ".csv", *rows, ["Dry", "", "", typed("Watr")]))
        self.send(f"imports/{done['id']}/start", text_column="text", sent_at_column="date")
        self.work("files")
        self.paths += [f"/imports/{draft['id']}/", f"/imports/{done['id']}/"]

    def add_experiments(self):
        typed, mood = self.typed, self.typed("Mood")
        rows = [[f"{typed('So hungry')} in camp c{at}", typed("Sad")] for at in range(24)]
        rows += [[f"thanks for news n{at}", "Glad"] for at in range(24)]
        labelled = self.send("lab/tables", file=table(typed("Survey") + ".csv", ["text", mood], *rows))["id"]
        source = {"table": labelled, "label_column": mood, "folds": 2}
        first, second = (
            self.send("lab/experiments", name=typed(name), **source)["id"] for name in ("One", "Two")
        )
        self.work("lab")
        predicted = self.send(f"lab/experiments/{first}/predictions", table=labelled)["id"]
        self.work("lab")
        self.paths += [
            f"/lab/predictions/{predicted}/",
            f"/lab/{first}/",
            f"/lab/{first}/compare/?other={second}",
            f"/lab/new/?table={labelled}",
        ]
        self.paths.append(f"/lab/{self.send('lab/experiments', **source)['id']}/")  # still waiting

    def add_chat(self):
        typed = self.typed
        lines = [
            "How do we fix the pump?",
            typed("Try a new seal"),
            "I tried that",
            "Then check the valve",
            "It works",
        ]
        rows = [[typed("Plumber") if at % 2 else "Driver", text] for at, text in enumerate(lines * 2)]
        file = table(typed("Field chat") + ".csv", ["speaker", "text"], *rows)
        chat = self.send("chats", file=file, topics=typed("pumps"))["id"]
        self.work("discussions")
        for region in self.client.get(f"/api/v1/chats/{chat}/regions/").json()["results"]:
            self.send(f"regions/{region['id']}", "delete")
        self.send(f"chats/{chat}/regions", start=1, end=4, title=typed("The repair"))
