"""A request that succeeds for every route that plain reading does not reach.

Each chapter gives its cases: a request, then its body and its client if it needs them. It makes things up to
its bare `yield`, and takes them away after it. Every page is read in between. Bulk work has 1,000 items,
unless its limit is lower.
"""

import json
import time
from base64 import b32decode
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode, urlsplit

import httpx
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

from benchmarks.large_installation import log_in
from benchmarks.tour import METRICS_TOKEN
from tests.support.harness import wait_until

NUMBERS = [f"+5093{number:07}" for number in range(1000)]
WRITER = "+50938888882"
TEXTS = ["no water in camp {}?", "some food for tent {}", "the road to school {} is shut"]
TABLE = "id,speaker,text\n" + "".join(f"{n},{'abc'[n % 3]},{TEXTS[n % 3].format(n)}\n" for n in range(1000))
# A deployment can have 500.
TEMPLATES = "name,text\n" + "".join(f"Camp {n},A truck comes to camp {n}.\n" for n in range(400))
STOP_TOKEN = "from triage.outreach.digests.models import Digest\nprint(Digest.objects.get(sender=None).token)"
# After a month without a run of retention, the next one waits for an admin.
WAITING_RUN = """
from datetime import timedelta
from tests.support.harness import wait_until
from triage.governance.protection.models import Retention, RetentionRun
from triage.governance.protection.retention import plan_run, today
wait_until(lambda: not RetentionRun.objects.exists())
Retention.objects.update(last_run_on=today() - timedelta(days=30))
plan_run()
"""


def client(tour, token):
    return httpx.Client(base_url=tour.site.url, headers={"Authorization": f"Bearer {token}"}, timeout=60)


def arrivals(tour, prefix, text):
    """Posts 1,000 messages from as many senders, and returns their ids once they are triaged."""
    batch = [{"sender": f"{prefix}{n:07}", "text": text.format(n)} for n in range(1000)]
    yield "POST messages/", batch, tour.intake
    ids = [message["id"] for message in tour.answer["results"]]
    tour.wait_for(f"messages/{ids[-1]}/", id=ids[-1])
    return ids


def intake(tour):
    """What the other chapters stand on."""
    known, options = tour.known, {"send_url": tour.outside_url}
    yield "POST gateways/", {"name": "Tour", "kind": "json", "options": options}
    known["line"] = known["gateways"]
    yield "PATCH gateways/*/", {"is_default": True}
    yield "POST gateways/*/secret/", {}
    tour.intake = client(tour, tour.answer["secret"])
    yield "POST gateways/", {"name": "Hook", "kind": "africastalking"}
    hook = urlsplit(tour.answer["url"]).path
    yield f"POST {hook}", {"from": NUMBERS[1], "text": "The well is dry.", "id": "1"}
    yield "POST gateways/", {"name": "Spare", "kind": "json", "options": options}
    yield "POST categories/", {"name": "Fraud", "restricted": True, "keywords": "extortion"}
    yield "POST messages/", {"sender": "+50938888881", "text": "Extortion at the well."}, tour.intake
    known["secret"] = known["messages"]
    yield "POST messages/", {"sender": WRITER, "text": "No water at the hospitl."}, tour.intake
    place = tour.admin.get("/api/v1/places/").json()["results"][0]
    known["places"], tour.place = place["id"], place["pcode"]
    yield "POST users/", {"username": "colleague", "role": "supervisor", "categories": ["fraud"]}
    tour.password = tour.answer["password"]
    tour.colleague = log_in(tour.site, "colleague", tour.password)
    people = tour.admin.get("/api/v1/users/?limit=1000").json()["results"]
    known["responders"] = next(person["id"] for person in people if person["username"] == tour.name)
    access = {"role": "admin", "categories": ["fraud"], "may_see_numbers": True}
    yield f"PUT users/{known['responders']}/", access
    tour.wait_for("messages/*/", id=known["messages"])
    yield "POST decisions/", {"action": "yes", "category": "water", "messages": [known["messages"]]}
    yield "POST decisions/", {"action": "code", "categories": ["water"], "messages": [known["messages"]]}
    yield "GET /metrics", None, client(tour, METRICS_TOKEN)
    yield
    yield "DELETE gateways/*/credentials/"
    yield "DELETE gateways/*/"


def accounts(tour):
    they, password = tour.colleague, {"password": tour.password}
    tour.known["access-notices"] = tour.ids("access-notices/", they)[0]
    yield "DELETE access-notices/*/", None, they
    yield "POST tokens/", {"name": "Script", **password}, they
    tour.known["tokens"] = tour.ids("tokens/", they)[0]
    yield "GET account/two-factor/", None, they
    secret = tour.answer["secret"]
    code = TOTP(b32decode(secret), 6, SHA1(), 30).generate(time.time()).decode()
    yield "POST account/two-factor/", {"secret": secret, "code": code, **password}, they
    codes = tour.answer["recovery_codes"].split()
    yield "POST /logout/", None, they
    yield "POST /login/", {"username": "colleague", **password}, they
    yield "GET /login/code/", None, they
    yield "POST /login/code/", {"code": codes[0]}, they
    yield "POST account/recovery-codes/", {"code": codes[1], **password}, they
    yield "POST account/two-factor/off/", {"code": tour.answer["recovery_codes"].split()[0], **password}, they
    yield "POST account/password/", {"new_password": tour.password[::-1], **password}, they
    yield "POST /language/", {"language": "en"}, they
    yield "PUT users/*/", {"role": "analyst", "categories": ["fraud"]}
    yield "PATCH account/", {"full_name": "Field Officer"}, they
    yield "POST invitations/", {"username": "invited", "role": "viewer"}
    link, chosen = urlsplit(tour.answer["link"]).path, tour.password * 2
    yield f"GET {link}", None, they
    yield "POST teams/", {"name": "Field"}
    yield "PUT teams/*/", {"name": "Field office"}
    yield "PATCH organisation/", {"name": "Relief line"}
    yield "PATCH regional-settings/", tour.admin.get("/api/v1/regional-settings/").json()
    yield
    yield "DELETE tokens/*/"
    yield "DELETE teams/*/"
    yield "POST users/*/invitation/"
    yield f"POST {link}", {"password": chosen, "again": chosen}, they
    yield "POST users/*/password/"
    yield "DELETE users/*/two-factor/"
    yield "POST users/*/closure/"
    yield "DELETE users/*/closure/"


def cases(tour):
    many, case = tour.ids("categories/food/queue/?limit=1000"), {"category": "food"}
    yield "POST messages/*/claim/", {}
    yield "DELETE messages/*/claim/"
    yield "POST messages/*/notes/", {"text": "Who can call back?"}
    yield "POST messages/*/sender/number/", {"reason": "To call back."}
    yield "POST messages/*/wrong-corrections/", {"text": "hospitl"}
    yield "PUT messages/*/translation/", {"text": "Pa gen dlo."}
    yield "PUT messages/*/place/", {"place": tour.place}
    yield "PUT messages/*/sender/contact-rule/", {"contact_rule": "text"}
    yield "POST messages/*/sender/block/"
    yield "DELETE messages/*/sender/block/"
    yield "POST messages/*/bars/", {"user": tour.known["users"]}
    yield f"POST messages/{tour.known['secret']}/needs/", {"text": "A well needs mending.", **case}
    yield "POST reports/", {"text": "The well is dry."}
    yield "POST views/", {"name": "Water", "query": "category=water"}
    yield "POST decisions/", {"action": "yes", "messages": many, "key": "undone", **case}
    yield "DELETE decisions/undone/"
    yield "POST decisions/", {"action": "yes", "messages": many, "key": "kept", **case}
    yield "POST assignments/", {"assignee": f"user-{tour.known['users']}", "messages": many}
    yield "POST outcomes/", {"outcome": "needs_reply", "messages": many, **case}
    yield "PUT messages/*/language/", {"language": "ht"}
    yield "POST sample/"
    tour.known["sample"] = tour.ids("sample/")[0]
    yield "POST sample/*/", {"categories": ["water"]}
    yield
    yield "DELETE sample/*/"
    yield "DELETE bars/*/"
    yield "DELETE views/*/"


def follow_up(tour):
    """The person whose message is known writes again. Returns the new id, once it is triaged."""
    first = tour.known["messages"]
    yield "POST messages/", {"sender": WRITER, "text": "The tap is still dry."}, tour.intake
    later, tour.known["messages"] = tour.known["messages"], first
    tour.wait_for(f"messages/{later}/", case=first)
    return later


def conversations(tour):
    known = tour.known
    known["cases"] = known["messages"]
    later = yield from follow_up(tour)
    yield "POST cases/*/read/", {"last": later}
    yield "POST splits/", {"messages": [later]}
    yield "POST merges/", {"messages": [known["cases"], later]}
    yield "POST assignment-rules/", {"assignee": f"user-{known['responders']}", "language": "ht"}
    first = known["assignment-rules"]
    yield "POST assignment-rules/", {"assignee": f"user-{known['users']}", "place": known["places"]}
    yield "PATCH assignment-rules/*/", {"before": first}
    yield
    yield "DELETE assignment-rules/*/"


def referrals(tour):
    login = json.loads(tour.site.run("add_user", "agency", "--role", "partner", "--json").stdout)
    partner = log_in(tour.site, "agency", login["password"])
    partner.headers["Authorization"] = f"Bearer {login['token']}"
    referral = {"category": "water", "partner": tour.ids("partners/")[0], "shared": ["text"]}
    many = (yield from arrivals(tour, "+5091", "No water in lane {}."))[:200]  # The most that can go at once.
    yield "POST decisions/", {"action": "yes", "category": "water", "messages": many}
    yield "POST bulk-referrals/", {"messages": many, **referral}
    finished = tour.ids("referrals/", partner)[0]
    yield "POST messages/*/referrals/", referral
    later = yield from follow_up(tour)
    yield "PUT referrals/*/follow-ups/", {"follow_ups": [later]}
    yield "GET referrals/", None, partner
    yield "GET /referrals/", None, partner
    yield "POST referrals/*/answer/", {"accept": True}, partner
    yield "POST referrals/*/progress/", {"kind": "question", "text": "Which tap?"}, partner
    yield "POST referrals/*/notes/", {"text": "The one at the gate."}
    yield "GET /referrals/*/", None, partner
    yield
    yield f"POST referrals/{finished}/outcome/", {"result": "helped", "text": "We mended it."}, partner
    yield "DELETE referrals/*/"


def replies(tour):
    # They come through a gateway, so that their senders can be texted.
    messages = yield from arrivals(tour, "+5094", "No water in street {}.")
    bulk = {"messages": messages, "text": "A truck comes on Monday."}
    yield "POST segments/", {"text": "A truck is coming."}
    yield "POST reply-templates/", {"text": "A truck is coming."}
    wording = {"text": "A truck is coming to {place}.", "translations": {"fr": "Un camion arrive."}}
    yield "PUT reply-templates/*/", wording
    yield "POST reply-templates/import/", {"file": TEMPLATES}
    yield "POST messages/*/replies/", {"text": "A truck is coming."}
    yield "PUT acknowledgement/", {"text": "Thank you.", "enabled": False}
    yield "POST bulk-replies/preview/", bulk
    yield "POST bulk-replies/", {"segments": tour.answer["segments"], **bulk}
    # The outbox may hide bulk replies, so a single one must stay queued, to be cancelled and resent.
    line = f"gateways/{tour.known['line']}/"
    yield f"PATCH {line}", {"per_minute": 1}
    for message in messages[:2]:
        yield f"POST messages/{message}/replies/", {"text": "Which street?"}
    yield "POST outbox/cancellations/", {"all": True}
    yield f"PATCH {line}", {"per_minute": 60}
    tour.known["outbox"] = tour.ids("outbox/?state=failed")[0]
    yield
    yield "POST outbox/*/resend/"
    yield "POST outbox/dismissals/", {"all": True}
    yield "DELETE reply-templates/*/"


def alerts(tour):
    tour.known["alerts"] = tour.known["messages"]
    yield "PUT escalation/", {"escalate_minutes": 30}
    yield "PATCH responders/*/", {"phone": "+50937777777"}
    yield "POST shifts/", {"user": tour.name, "days": [*range(7)]}
    yield "POST webhooks/", {"url": tour.outside_url}
    yield "POST webhooks/*/test/"
    yield "POST responders/*/test/"
    yield "POST decisions/", {"action": "urgent", "messages": [tour.known["alerts"]]}
    yield "PUT urgency/", {"threshold": 0.9}
    tour.known["notifications"] = tour.ids("notifications/")[0]
    yield
    yield "POST notifications/*/acknowledgement/"
    yield "POST alerts/*/acknowledgement/"
    yield "DELETE shifts/*/"
    yield "DELETE webhooks/*/"


def broadcasts(tour):
    yield "POST groups/", {"name": "Volunteers"}
    yield "POST groups/*/members/", {"numbers": ",".join(NUMBERS)}
    yield "POST groups/from-view/", {"group": tour.known["groups"], "q": "hospitl"}
    tour.known["memberships"] = tour.ids("groups/*/members/")[-1]
    news = {"group": tour.known["groups"], "text": "[nosms] The clinic has moved."}
    yield "PUT announcements/policy/", {"policy": "tags-only"}
    yield "POST announcements/preview/", news
    yield "POST announcements/", news | {"text": "[sms] The clinic has moved."}
    tour.known["mailings"] = tour.answer["account"]["mailing"]
    yield "POST mailings/*/retry/"
    officers = "place,phone\n" + "".join(f"{tour.place},{number}\n" for number in NUMBERS[:200])
    yield "POST digest-imports/", {"file": officers}
    yield "POST digests/", {"address": "officer@example.org"}
    yield "PATCH digests/*/", {"hour": 9}
    yield "POST digests/retry/"
    tour.known["stop"] = tour.site.script(STOP_TOKEN).strip()
    yield "POST /digests/stop/*/"
    yield
    yield "DELETE digests/*/"
    yield "DELETE memberships/*/"
    yield "POST groups/*/removals/", {"numbers": ",".join(NUMBERS[:500])}
    yield "DELETE groups/*/"


def polls(tour):
    poll = {"question": "Do you have water?", "choices": ["yes", "no"]}
    yield "POST polls/preview/", poll
    yield "POST polls/", poll
    batch = [{"sender": number, "text": TEXTS[n % 3].format(n)} for n, number in enumerate(NUMBERS)]
    yield "POST messages/", batch, tour.intake
    reply = tour.answer["results"][-1]["id"]
    wait_until(lambda: reply in tour.ids("polls/*/replies/?limit=1000"))
    tour.wait_for("polls/*/results/", unscored=0)
    yield f"PUT messages/{reply}/poll-ruling/", {"off_topic": False, "choice": "no"}
    yield
    yield f"DELETE messages/{reply}/poll-ruling/"
    yield "POST polls/*/close/"
    yield "DELETE polls/*/"


def fields(tour):
    yield "POST fields/", {"name": "Camp", "choices": ["North", "South"]}
    tour.known["fields"] = "camp"
    yield "PATCH fields/*/", {"choices": ["North, N", "South, S"]}
    batch = [{"sender": number, "text": "No water.", "fields": {"camp": "N"}} for number in NUMBERS]
    yield "POST messages/", batch, tour.intake
    last = tour.answer["results"][-1]["id"]
    tour.wait_for(f"messages/{last}/", id=last)
    yield f"PUT messages/{last}/fields/", {"fields": {"camp": "S"}}
    yield
    yield "DELETE fields/*/"


def reports(tour):
    yield "PUT messages/*/quote/"
    yield "PUT messages/*/quote/wording/", {"wording": "No water"}
    yield "GET weekly-report/"
    days = {name: tour.answer[name] for name in ("since", "until")}
    yield "PUT weekly-report/text/", {"section": "said", "text": "Water came first.", **days}
    yield "POST editions/", days
    tour.known["tidy-tables"] = "message-categories"
    yield
    yield "DELETE editions/*/"
    yield "DELETE messages/*/quote/"


def uploads(tour):
    known = tour.known
    yield "POST imports/", {"file": TABLE}
    yield "POST imports/*/preview/", {"date_order": "day-first"}
    yield "POST imports/*/start/", {}
    tour.wait_for("imports/*/", state="done")
    yield "POST chats/", {"file": TABLE}
    yield "PUT chats/*/", {"shared": True}
    yield "GET chats/*/regions/"
    found = tour.answer["results"][0]
    yield f"DELETE regions/{found['id']}/"
    yield "POST chats/*/regions/", {"start": found["start"], "end": found["end"]}
    yield "PATCH regions/*/", {"title": "Water"}
    queue = tour.ids("categories/water/queue/")
    for action, messages in [("yes", queue[::2]), ("no", queue[1::2])]:
        yield "POST decisions/", {"action": action, "category": "water", "messages": messages}
    yield "POST lab/tables/", {"file": TABLE}
    yield "POST lab/experiments/", {"table": known["tables"], "label_column": "speaker", "folds": 2}
    yield "POST lab/experiments/", {"category": "water", "folds": 2}
    other = known["experiments"]
    yield "POST lab/experiments/", {"category": "water", "folds": 2, "stem": True}
    tour.wait_for("lab/experiments/*/", progress="done")
    yield f"GET lab/experiments/*/comparison/?other={other}"
    yield f"GET /lab/*/compare/?other={other}"
    yield "POST lab/experiments/*/final-test/"
    feature = tour.ids("lab/experiments/*/features/")[0]
    yield "POST lab/experiments/*/predictions/", {"table": known["tables"]}
    tour.wait_for("lab/predictions/*/", progress="done")
    yield
    yield "DELETE lab/predictions/*/"
    yield "POST lab/experiments/*/keywords/", {"feature": feature}
    yield "DELETE lab/experiments/*/"
    yield "DELETE lab/tables/*/"
    yield "DELETE regions/*/"
    yield "DELETE chats/*/"
    yield "POST imports/*/undo/"
    tour.wait_for("imports/*/", state="undone")
    yield "DELETE imports/*/"


def words(tour):
    keyword = {"text": "bucket"}
    yield "PATCH categories/*/", {"due_hours": 12}
    yield "GET /keywords/*/preview/?text=bucket"
    yield "POST categories/*/keywords/preview/", keyword
    yield "POST categories/*/keywords/", keyword
    yield "POST categories/*/forms/", keyword | {"form": "buckets", "taken_out": True}
    yield "POST categories/*/keywords/remove/", keyword
    tour.known["edits"] = tour.ids("categories/*/edits/")[0]
    yield "POST categories/*/suggestions/dismiss/", {"text": "please"}
    yield "POST keyword-file/", {"file": "category,keyword\nwater,cistern\nLivestock,goat\n"}
    yield "POST starter-lists/", {"names": ["Energy", "Thanks"], "languages": ["en", "fr"]}
    yield "POST category-file/", {"file": "category,parent,keywords\nHerds,,\nCattle,Herds,cow\n"}
    yield "POST starter-scheme/", {"languages": ["en"]}
    yield "POST codes/", {"name": "Goats", "messages": tour.ids("messages/")[:1], "reply": "A vet is coming"}
    for action, fields in [("move", {"parent": "herds"}), ("archive", {}), ("merge", {"into": "cattle"})]:
        yield f"GET /keywords/goats/{action}/?{urlencode(fields)}"
        yield f"GET categories/goats/{action}/?{urlencode(fields)}"
        yield f"POST categories/goats/{action}/", fields
    yield "POST categories/cattle/restore/"
    yield "POST spelling-rules/", {"word": "pap", "reading": "port au prince"}
    yield "POST place-imports/", {"file": "name,pcode\nCorail,HT9999\n"}
    yield "POST places/", {"name": "Canaan"}
    yield "POST places/*/spellings/", {"name": "Kanaran"}
    tour.known["place-spellings"] = tour.known["spellings"]
    yield
    yield "POST categories/*/edits/*/revert/"
    yield "DELETE spelling-rules/*/disputes/"
    yield "DELETE spelling-rules/*/"
    tour.known["spelling-edits"] = tour.ids("spelling-edits/")[0]
    yield "POST spelling-edits/*/revert/"
    yield "DELETE place-spellings/*/"
    yield "DELETE places/*/"


def screen(tour):
    fraud = "categories/fraud"
    examples = {"text": "\n".join(f"the clerk of camp {n} sells our ration cards" for n in range(50))}
    held = yield from arrivals(tour, "+5092", "Extortion at gate {}.")
    yield "GET /to-screen/"
    yield "GET screen/suspects/"
    yield "POST screen/reviews/", {"keep": held[::2], "release": held[1::2], "key": "undone"}
    yield "DELETE screen/reviews/undone/"
    yield "PUT screen/", {"budget_percent": 2}
    yield f"POST {fraud}/clearances/", {"cleared": [tour.name]}
    yield f"POST {fraud}/examples/preview/", examples
    yield f"POST {fraud}/examples/", examples
    yield f"GET {fraud}/examples/"
    example = tour.answer["results"][0]["id"]
    yield f"GET /screen/{fraud}/"
    yield f"PUT {fraud}/screen/", {"kinds": ["fraud"]}
    yield f"GET {fraud}/screen/"
    position = {"sender": "whatsapp:+50938888883", "attachments": [{"latitude": 18.54, "longitude": -72.34}]}
    yield "POST messages/", [position], tour.intake
    tour.wait_for(located := f"messages/{tour.answer['results'][0]['id']}/", channel="whatsapp")
    yield f"GET {located}attachments/1/"
    yield f"POST {located}attachments/release/"
    yield f"DELETE {located}attachments/release/"
    yield
    yield f"POST {located}removals/", {"attachment": 1}
    yield f"DELETE {fraud}/examples/{example}/"
    yield "DELETE screen/old-messages/"
    yield "POST screen/old-messages/"


def sweeps(tour):
    """What works through a large part of the messages."""
    yield "POST retention/preview/", {"message_days": 365}
    yield "PUT retention/", {"message_days": 36_500}
    tour.site.script(WAITING_RUN)
    yield "GET retention/run/"
    yield "POST retention/run/", {"day": tour.answer["day"]}
    yield
    yield "GET export/"
    yield "GET export/?format=xlsx&category=water&state=accepted"
    yield "POST categories/energy/restriction/"
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    yield "POST backlog-closures/", {"category": "food", "until": str(yesterday)}
    yield "GET messages/count/?state=any"  # Each of these two could leave the next read much to do.
    yield "GET categories/thanks/removal/"
    yield "GET /keywords/thanks/removal/"
    yield "DELETE categories/thanks/"
    yield "GET messages/count/?lane=urgent"


def erasure(tour):
    yield "POST erasures/preview/", {"number": NUMBERS[2]}
    yield
    yield "POST messages/*/redactions/", {"passage": "hospitl"}
    yield "POST erasures/", {"number": NUMBERS[2]}
    yield "DELETE messages/*/sender/"


FIRST = [
    intake,
    accounts,
    cases,
    conversations,
    referrals,
    replies,
    alerts,
    broadcasts,
    polls,
    fields,
    reports,
    uploads,
]
# These leave the workers busy for long, so they follow the reading.
LAST = [sweeps, erasure, words, screen]
CHAPTERS = [*FIRST, *LAST]
