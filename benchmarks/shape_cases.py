"""What `benchmarks.shapes` builds. A docstring gives the usual size, which `times` multiplies."""

import csv
import io
import itertools
from collections import Counter
from datetime import UTC, datetime

from ingest.tables.kinds import read_messages
from lexicons.words import split_words

REPLIES = ["1", "2", "Option 3", "the river", "two thank you", "tap and river", "we buy it from a truck"]


def texts(site, count):
    real = read_messages(site.data / "haiti/en_train.csv").texts
    return list(itertools.islice(itertools.cycle(real), count))


def common_words(site, count):
    counts = Counter(word for text in texts(site, 8000) for word in split_words(text))
    return [word for word, _ in counts.most_common() if word.isalpha() and len(word) > 3][:count]


def numbers(count):
    return [f"+5093{number:07}" for number in range(1, count + 1)]


def from_everyone(written):
    return [{"sender": each, "text": text} for each, text in zip(numbers(len(written)), written, strict=True)]


def table(header, rows):
    file = io.StringIO()
    csv.writer(file).writerows([header.split(), *rows])
    return file.getvalue()


def accept(site, ids, name=""):
    for start in range(0, len(ids), 1000):
        site.post(
            "decisions/", {"action": "yes", "category": "water", "messages": ids[start : start + 1000]}, name
        )


def thread(site, times):
    """one case with 100 messages, 20 notes and 20 replies"""
    first, *later = [{"sender": "+50931111111", "text": text} for text in texts(site, 100 * times)]
    (case,) = site.receive([first])
    accept(site, [case])
    last = site.receive(later, "the follow-ups arrive together")[-1]
    site.receive([first | {"text": "Are you coming?"}], "one more arrives")
    for number in range(20 * times):
        site.post(f"messages/{last}/notes/", {"text": f"Called them, try {number}."}, "a note")
        site.post(f"messages/{last}/replies/", {"text": f"Truck {number} is coming."}, "a reply")
    site.read(
        "/messages/{pk}/context/", "messages/{pk}/", "cases/{pk}/", "/inbox/?lane=mine", "board/", pk=case
    )
    site.post(f"cases/{case}/read/", {"last": last}, "mark as read")
    site.post("assignments/", {"assignee": f"user-{site.user.pk}", "messages": [case]}, "assign")
    site.post("splits/", {"messages": [last]}, "split")
    site.post("merges/", {"messages": [case, last]}, "merge")
    site.post("outcomes/", {"outcome": "resolved", "messages": [case]}, "resolve")


def cases(site, times):
    """200 open cases, whose people all write again, 50 assignment rules and 20 referrals"""
    from triage.accounts.models import Team, User

    camps = table("pcode name", ((f"HT{number}", f"Zone {number}") for number in range(50 * times)))
    site.post("place-imports/", {"file": camps})
    for place in site.ids("places/?limit=1000"):
        site.post("assignment-rules/", {"assignee": f"user-{site.user.pk}", "place": place}, "add a rule")
    written = texts(site, 400 * times)
    ids = site.receive(from_everyone(written[::2]))
    accept(site, ids[1:], "accept up to 1,000")
    accept(site, ids[:1], "accept one")
    site.receive(from_everyone(written[1::2]), "the follow-ups arrive together")
    agency = Team.objects.create(name="Agency", is_partner=True)
    partner = User.objects.create(username="agency", role="partner", team=agency)
    referral = {"category": "water", "partner": agency.pk, "shared": ["text"]}
    site.post("bulk-referrals/", referral | {"messages": ids[: 20 * times][:200]}, "refer them")
    site.read("/board/", "board/", "/assignment-rules/", "assignment-rules/", "/inbox/actions/", "/insights/")
    site.post("outcomes/", {"outcome": "resolved", "messages": ids[-100 * times :][:1000]}, "resolve half")
    site.client.force_login(partner)
    site.read("/referrals/", "referrals/")


def fields(site, times):
    """2 fields of 50 choices, on 1,000 messages"""
    for each in site.send("GET", "fields/")["results"]:
        site.send("DELETE", f"fields/{each['slug']}/")
    names, choices = [f"f{number}" for number in range(min(2 * times, 20))], common_words(site, 50)
    for name in names:
        site.post("fields/", {"name": name, "choices": choices}, "add a field")
    messages = from_everyone(texts(site, 1000))
    for at, message in enumerate(messages):
        message["fields"] = {name: choices[at // (1 + step) % 50] for step, name in enumerate(names)}
    ids = site.receive(messages, "the messages arrive")
    accept(site, ids[:300])
    site.read("/fields/", "/inbox/filters/", "/messages/{pk}/context/", "messages/?limit=1000", pk=ids[0])
    site.read(
        "/insights/", "counts/?by=f0", "/weekly-report/", "weekly-report/word/", "tidy-tables/messages/"
    )
    site.send("PATCH", "fields/f0/", {"choices": choices[::-1]}, "change the choices")
    site.send("DELETE", "fields/f0/", name="remove a field")


def group_of(site, count):
    group, everyone = site.post("groups/", {"name": "Everyone"})["id"], numbers(count)
    for start in range(0, count, 5000):
        members = {"file": table("phone", zip(everyone[start : start + 5000]))}
        site.post(f"groups/{group}/members/", members | {"dry_run": True}, "preview up to 5,000 members")
        site.post(f"groups/{group}/members/", members, "add them")
    return group


def group(site, times):
    """2,000 members, and 3 announcements to them"""
    pk = group_of(site, 2000 * times)
    for number in range(3):
        news = {"group": pk, "text": f"[sms] Clinic {number} has moved."}
        site.post("announcements/preview/", news, "preview an announcement")
        mailing = site.post("announcements/", news, "post it")["account"]["mailing"]
        if number == 0:
            site.work("queue_announcements", name="queue its texts")
    site.read("/announcements/", "announcements/", "/groups/", "/groups/{pk}/", "/outbox/", pk=pk)
    site.read("mailings/{pk}/", pk=mailing)
    site.post(f"mailings/{mailing}/retry/", name="try the failed again")
    site.send("DELETE", f"groups/{pk}/", name="delete the group")


def poll(site, times):
    """1,000 people asked, and 500 replies, of which one in five is about something else"""
    question = {"question": "Where do you get water?", "choices": ["Tap", "Borehole", "River"], "send": True}
    pk = site.post("polls/", question | {"group": group_of(site, 1000 * times)}, "send the poll")["id"]
    site.work("ask_members", "queue_announcements")
    written = [REPLIES[at % 7] if at % 5 else text for at, text in enumerate(texts(site, 500 * times))]
    site.receive(from_everyone(written), "the replies arrive")
    site.work("attach_replies", name="attach them")
    site.work("score_replies", name="score them")
    site.read(
        "/polls/", "/polls/{pk}/", "/polls/{pk}/settle/", "polls/{pk}/results/", "/weekly-report/", pk=pk
    )
    site.read("polls/{pk}/replies/?limit=1000", "tidy-tables/poll-results/", pk=pk)
    commonest = max(site.send("GET", f"polls/{pk}/unsettled/")["results"], key=lambda each: each["alike"])
    site.send(
        "PUT", f"messages/{commonest['id']}/poll-ruling/", {"off_topic": False}, "rule on alike replies"
    )
    site.post(f"polls/{pk}/close/", name="close the poll")
    site.send("DELETE", f"polls/{pk}/", name="delete it")


def forms(site, times):
    """200 keywords in a category and 200 example sentences, on 2,000 messages"""
    site.receive(from_everyone(written := texts(site, 2000)))
    pasted = {"text": ",".join(common_words(site, 199 * times))}
    site.post("categories/water/keywords/preview/", pasted, "preview the keywords")
    site.post("categories/water/keywords/", pasted, "save them")
    site.work("refit", "reread", name="refit")
    site.read("/keywords/water/", "/keywords/water/table/", "/keywords/water/proposals/")
    site.read("/keywords/water/suggestions/", "categories/water/forms/", "categories/water/edits/")
    form = {"text": "water", "form": "waters", "taken_out": True}
    site.post("categories/water/forms/", form, "take a form out")
    site.post("categories/", {"name": "Fraud", "restricted": True, "cleared": ["admin"], "keywords": "bribe"})
    for start in range(0, 200 * times, 50):
        examples = {"text": "\n".join(" ".join(text.split())[:500] for text in written[start : start + 50])}
        site.post("categories/fraud/examples/", examples, "add 50 examples")
    site.work("teach_screen", name="fit the screen")
    site.post("categories/fraud/examples/preview/", {"text": "they sell our cards"}, "preview an example")
    site.read("/screen/categories/fraud/")


def previews(site, times):
    """files of 2,000 messages with 20 labels, 500 keywords, 40 categories, 2,000 places and 50 templates"""
    words = common_words(site, 500 * times)
    labels, written = words[: 20 * times], texts(site, 2000 * times)
    rows = [(text, labels[at % len(labels)]) for at, text in enumerate(written)]
    upload = site.post("imports/", {"file": table("text category", rows)}, "upload the messages")["id"]
    site.work("plan_imports", name="plan their import")
    site.read("/imports/{pk}/", pk=upload)
    names = words[: 40 * times]
    scheme = [(name, names[at // 10 * 10] if at % 10 else "", name) for at, name in enumerate(names)]
    places = [(f"HT{at}", f"{words[at % 499]} {words[at // 499]}") for at in range(2000 * times)]
    files = {
        "category-file/": table("category parent keywords", scheme),
        "keyword-file/": table("category keyword", zip(itertools.cycle(names), words)),
        "place-imports/": table("pcode name", places),
        "reply-templates/import/": table(
            "name text", ((word, f"No {word}.") for word in words[: 50 * times])
        ),
    }
    for short, file in files.items():
        site.post(short, {"file": file, "dry_run": True}, f"preview {short}")
        site.post(short, {"file": file}, f"POST {short}")
    site.read("/keywords/", "categories/", "/reply-templates/", "/places/", "/insights/", "counts/")
    site.read("categories/{one}/merge/?into={other}", one=names[1], other=names[2])
    site.post(f"categories/{names[1]}/merge/", {"into": names[2]}, "merge two categories")


def reports(site, times):
    """1,000 messages in the week, 30 quotes and 3 editions"""
    ids = site.receive(from_everyone([f"Hello. {text}" for text in texts(site, 1000 * times)]))
    accept(site, ids[: 30 * times])
    for pk in ids[: 30 * times]:
        site.send("PUT", f"messages/{pk}/quote/", {}, "star a quote")
        site.send("PUT", f"messages/{pk}/quote/wording/", {"wording": "Hello"}, "clear its wording")
    site.post("sample/", name="draw a sample")
    today = datetime.now(UTC).date().isoformat()
    for _ in range(3 * times):
        site.post("editions/", {"since": today, "until": today}, "save an edition")
    site.read("/quotes/", "/editions/", "/weekly-report/?since={day}&until={day}", day=today)
    site.read("weekly-report/word/?since={day}&until={day}", "counts/?by=week", day=today)
    site.read("tidy-tables/messages/", "tidy-tables/message-categories/?format=xlsx")


def prediction(site, times):
    """a model of 500 rows, applied to 2,000"""
    written = texts(site, 2000 * times)
    labelled = table("text label", ((text, "food" in text) for text in written[:500]))
    pk = site.post("lab/tables/", {"file": labelled})["id"]
    pk = site.post("lab/experiments/", {"table": pk, "label_column": "label", "folds": 2})["id"]
    site.work("run_experiments")
    pk = site.post(f"lab/experiments/{pk}/predictions/", {"file": table("text", zip(written))}, "upload")[
        "id"
    ]
    site.work("run_predictions", name="predict")
    site.read("/lab/predictions/{pk}/", "lab/predictions/{pk}/download/", pk=pk)
    site.send("DELETE", f"lab/predictions/{pk}/", name="delete it")


SHAPES = {
    each.__name__: each for each in (thread, cases, fields, group, poll, forms, previews, reports, prediction)
}
