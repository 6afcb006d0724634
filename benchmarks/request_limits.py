"""The stated limits on requests, for `benchmarks.limits`.

Each is a name, a size, and a function that makes a request of a given size.
"""

import itertools
import json

from tests.support.harness import wait_until

SECONDS = 30
MEGABYTE = 2**20


def words(count):
    return ["".join(letters) for letters in itertools.islice(itertools.product("bdgkpz", repeat=6), count)]


def message(**fields):
    return {"sender": "+256772123456", "text": "no water", **fields}


def padded(body, size):
    return json.dumps(body).ljust(size)


def table(header, rows):
    return "\n".join([header, *rows])


def one_more(add, held=0):
    """Adds things one by one, each by its number, until there would be `count`."""
    numbers = itertools.count(held + 1)

    def add_up_to(count):
        while (answer := add(number := next(numbers))).is_success and number < count:
            pass
        return answer

    return add_up_to


class Caller:
    def __init__(self, site, headers):
        self.site, self.headers = site, headers

    def post(self, path, body):
        content = body if isinstance(body, str) else json.dumps(body)
        headers = self.headers | {"Content-Type": "application/json"}
        return self.site.http.post(path, content=content, headers=headers, timeout=SECONDS)

    def api(self, path, **body):
        return self.post(f"/api/v1/{path}/", body)

    def get(self, path, **query):
        return self.site.http.get(f"/api/v1/{path}/", params=query, headers=self.headers, timeout=SECONDS)

    def upload(self, path, content, name="a.csv", **fields):
        options = {"files": {"file": (name, content)}, "data": fields, "headers": self.headers}
        return self.site.http.post(f"/api/v1/{path}/", **options, timeout=SECONDS)


def inbox_limits(admin, gateway):
    site, post, api, get, upload = admin.site, admin.post, admin.api, admin.get, admin.upload

    def intake(body):
        return gateway.post("/api/v1/messages/", body)

    def table_of(size):
        return (b"text\n" + b"no water at the school since the flood\n" * (size // 39))[: size - 200]

    hook = api("gateways", name="hook", kind="africastalking").json()["url"].split("/hooks/")[1]
    api("categories", name="water")
    yield "Text", 10_000, lambda n: intake(message(text="a" * n))
    yield "Sender", 200, lambda n: intake(message(sender="a" * n))
    yield "Batch", 1000, lambda n: intake([message(text=word) for word in words(n)])
    yield "Batch, bytes", 10 * MEGABYTE, lambda n: intake(padded(message(), n))
    yield "Batch, JSON values", 500_000, lambda n: intake(message(more=[0] * (n - 3)))
    yield "Hook, bytes", 256 * 1024, lambda n: Caller(site, {}).post(f"/hooks/{hook}", padded(message(), n))
    yield "Hook, fields", 200, lambda n: site.http.post(f"/hooks/{hook}", content="&".join(["text=a"] * n))
    site.settle()
    yield "Request, bytes", 10 * MEGABYTE, lambda n: post("/api/v1/segments/", padded({"text": "a"}, n))
    yield "Request, list", 5000, lambda n: api("segments", text="a", more=[0] * n)
    yield "Page size", 1000, lambda n: get("messages", limit=n)
    yield "Search, terms", 12, lambda n: get("messages", q=" ".join(words(n)))
    yield "Search, length", 300, lambda n: get("messages", q=(("a" * 50 + " ") * 6)[:n])
    yield (
        "Decision",
        1000,
        lambda n: api("decisions", action="no", category="water", messages=[*range(1, n + 1)]),
    )
    yield "Note", 4000, lambda n: api("messages/1/notes", text="a" * n)
    yield (
        "Keyword, length",
        100,
        lambda n: api("categories/water/keywords/preview", text=("abc " * n)[: n - 1] + "d"),
    )
    yield "Keywords", 2000, lambda n: api("categories/water/keywords", text=",".join(words(n)))
    yield "Categories", 500, one_more(lambda n: api("categories", name=f"c{n}"), held=1)
    yield "Saved views", 50, one_more(lambda n: api("views", name=f"v{n}", query=""))
    yield "Reply templates", 500, one_more(lambda n: api("reply-templates", text=f"t{n}"))
    yield "Upload, MB", 50, lambda n: upload("imports", table_of(n * MEGABYTE))
    yield "Uploads waiting", 10, one_more(lambda n: upload("imports", "text\na"), held=1)


def broadcast_limits(admin):
    api = admin.api

    def poll(**fields):
        return api("polls", **{"question": "Is there water?"} | fields)

    def numbers(count):
        return [f"+256772{number:06}" for number in range(count)]

    api("groups", name="Teachers")
    api("places", name="Kotido")
    yield "Poll, question", 1000, lambda n: poll(question="a" * n)
    yield "Poll, choices", 12, lambda n: poll(choices=words(n))
    yield "Poll, one choice", 60, lambda n: poll(choices=["no", "a" * n])
    yield "Poll, hours", 90 * 24, lambda n: poll(hours=n)
    yield "Members at once", 5000, lambda n: api("groups/1/members", numbers=",".join(numbers(n)))
    yield (
        "Digests",
        2000,
        lambda n: admin.upload(
            "digest-imports", table("place,phone", (f"Kotido,{number}" for number in numbers(n)))
        ),
    )


def alert_limits(admin, outside_url):
    api = admin.api
    api("webhooks", url=outside_url)
    yield "Alert tests a minute", 1, lambda n: api("webhooks/1/test")
    yield (
        "Escalation, minutes",
        720,
        lambda n: admin.site.http.put(
            "/api/v1/escalation/", json={"escalate_minutes": n}, headers=admin.headers
        ),
    )
    yield "Shifts", 1000, one_more(lambda n: api("shifts", user="admin", days=[n % 7]))


def chat_limits(admin):
    def chat(rows, header="speaker,text", **fields):
        return admin.upload("chats", table(header, rows), **fields)

    def region(lines):
        for found in admin.get("chats/1/regions", limit=1000).json()["results"]:
            admin.site.http.delete(f"/api/v1/regions/{found['id']}/", headers=admin.headers)
        return admin.api("chats/1/regions", start=1, end=lines)

    chat(f"{'abc'[n % 3]},ok" for n in range(1001))
    wait_until(lambda: admin.get("chats/1").json()["progress"] == "done")
    yield "Region, lines", 1000, region
    yield "Chat, topics", 100, lambda n: chat(["a,ok"], topics=",".join(words(n)))
    yield "Chat, lines", 100_000, lambda n: chat(["a,no water"] * n)
    yield (
        "WhatsApp chat, lines",
        100_000,
        lambda n: chat(["14/03/2026, 09:30 - Ann: no water"] * n, "", name="a.txt"),
    )
    yield "Chat, 1,000 characters", 15_000, lambda n: chat([f"a,{'water' * 200}"] * n)
    yield "Chats", 200, one_more(lambda n: chat(["a,ok"]), held=5)


def lab_limits(admin):
    def labelled(rows, columns=1):
        labels = (",".join(["ab"[n % 2]] * columns) for n in range(rows))
        lines = (f"no water {n},{cells}" for n, cells in enumerate(labels))
        return admin.upload("lab/tables", table(",".join(["text", "mood", *words(columns - 1)]), lines))

    def experiment(**fields):
        return admin.api("lab/experiments", table=1, label_column="mood", **fields)

    yield "Lab table, rows", 50_000, labelled
    yield "Lab table, columns", 50, lambda n: labelled(20, n)
    yield "Lab tables", 50, one_more(lambda n: labelled(20), held=2)
    yield "Patterns", 20, lambda n: experiment(patterns="\n".join(words(n)))
    yield "Pattern, length", 200, lambda n: experiment(patterns="a" * n)
    yield "Pattern, repeats", 19_999, lambda n: experiment(patterns=f"a{{{n}}}")
    yield "Experiments waiting", 10, one_more(lambda n: experiment(), held=3)


def spelling_limits(admin):
    api, written = admin.api, words(5001)
    yield "Spelling rule, word", 64, lambda n: api("spelling-rules", word="a" * n)
    yield "Spelling rule, reading", 200, lambda n: api("spelling-rules", word="b", reading="a" * n)
    yield "Spelling rules", 5000, one_more(lambda n: api("spelling-rules", word=written[n - 1]), held=2)
