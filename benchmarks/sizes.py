"""Pages, endpoints and commands on an idle server of each size: python -m benchmarks.sizes DATA

Every list in the API's schema and every kind of page that links lead to is read three times. Each write
that touches messages is made once. Prints the first time that each took, slowest first.
"""

import argparse
import re
import subprocess
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from html import unescape
from pathlib import Path
from urllib.parse import parse_qsl, urljoin, urlsplit

import numpy as np

from benchmarks.large_installation import installation, message_ids, scratch_folder


def kind_of(url):
    parts = urlsplit(url)
    query = (
        f"{name}={value}" if name in ("lane", "state") else name for name, value in parse_qsl(parts.query)
    )
    path = re.sub(r"/\d+", "/N", re.sub(r"^/(keywords|quality)/[^/]+", r"/\1/S", parts.path))
    return f"{path}?{'&'.join(sorted(query))}".rstrip("?")


def time_reads(admin):
    """By kind, the first time and the best."""
    pk = message_ids(admin.get("/inbox/?category=water").text)[0]
    schema = admin.get("/api/schema/", headers={"Accept": "application/json"}).json()
    lists = [path for path, methods in schema["paths"].items() if "get" in methods]
    waiting = [path.replace("{slug}", "water").replace("{id}", str(pk)) for path in lists]
    waiting += ["/inbox/?category=water", "/inbox/?q=hospitl", f"/messages/{pk}/context/", "/healthz"]
    seen, timings = set(), {}
    for url in waiting:
        kind = kind_of(url)
        if (
            kind in seen
            or kind.count("&") > 1
            or urlsplit(url).netloc
            or re.match("/static|/api/v1/export", url)
        ):
            continue
        seen.add(kind)
        answers = [admin.get(url) for _ in range(3)]
        assert answers[0].status_code < 500, url
        if answers[0].is_success:
            seconds = [answer.elapsed.total_seconds() for answer in answers]
            timings[f"GET {kind}"] = seconds[0], min(seconds)
            links = re.findall(r'(?:href|hx-get)="([^"#]+)', answers[0].text)
            waiting += [urljoin(url, unescape(link)) for link in links]
    return timings


def writes(admin):
    """Method, path and body. Bulk actions take up to 1,000 messages."""
    queue = admin.get("/api/v1/categories/food/queue/?limit=1000").json()["results"]
    *many, pk, erased = [item["id"] for item in queue]
    one, today = f"messages/{pk}", datetime.now(UTC).date()
    yield "POST", f"{one}/claim/", {}
    yield "POST", f"{one}/notes/", {"text": "Seen."}
    yield "PUT", f"{one}/translation/", {"text": "nou bezwen manje"}
    yield "PUT", f"{one}/place/", {"place": "Jacmel"}
    yield "POST", f"{one}/sender/number/", {"reason": "To call back."}
    yield "POST", f"{one}/redactions/", {"passage": queue[-2]["text"].split()[0]}
    yield "PUT", f"{one}/sender/contact-rule/", {"contact_rule": "call"}
    yield "POST", f"{one}/sender/block/", {}
    yield "DELETE", f"{one}/sender/block/", None
    yield "POST", "decisions/", {"action": "yes", "category": "food", "messages": many, "key": "many"}
    yield "POST", "assignments/", {"assignee": "user-1", "messages": many}
    yield "POST", "bulk-replies/preview/", {"messages": many, "text": "Food comes on Monday."}
    yield "DELETE", "decisions/many/", None
    yield "POST", "outcomes/", {"category": "water", "outcome": "resolved", "messages": accepted(admin)}
    yield "POST", "reports/", {"text": "The well is dry."}
    yield "POST", "categories/water/keywords/preview/", {"text": "bucket"}
    yield "POST", "categories/water/keywords/", {"text": "bucket"}
    yield "POST", "categories/water/keywords/remove/", {"text": "bucket"}
    yield "POST", "spelling-rules/", {"word": "pap", "reading": "port au prince"}
    yield "POST", "places/", {"name": "Canaan"}
    yield "POST", "sample/", {}
    yield "POST", "polls/", {"question": "Do you have water?"}
    yield "POST", "retention/preview/", {"open_days": 365}
    yield "PUT", "urgency/", {"threshold": 0.9}
    yield "POST", "categories/", {"name": "Livestock"}
    yield "POST", "categories/energy/restriction/", {}
    yield "DELETE", "categories/thanks/", None
    yield "GET", "export/", None
    yield "POST", "backlog-closures/", {"category": "food", "until": str(today - timedelta(days=1))}
    yield "DELETE", f"messages/{erased}/sender/", None


def accepted(admin):
    found = admin.get("/api/v1/messages/?category=water&state=accepted&limit=1000").json()["results"]
    return [item["id"] for item in found]


def time_writes(deployment, admin):
    timings = {}
    for method, path, body in writes(admin):
        deployment.settle(3600)
        started = time.perf_counter()
        with admin.stream(method, f"/api/v1/{path}", json=body, timeout=3600) as answer:
            assert answer.is_success, (path, answer.read())
            sum(map(len, answer.iter_raw()))
        timings[f"{method} {kind_of('/api/v1/' + path)}"] = (time.perf_counter() - started,) * 2
    return timings


def time_commands(deployment, data):
    """Those that use the database. `ranking_speed` times the others."""
    archive, timings = deployment.folder / "backup.zip", {}
    commands = [
        ["add_user", "newcomer", "--role", "analyst"],
        ["reset_login", "newcomer"],
        ["add_category", "Fishing"],
        ["add_gateway", "spare", "--kind", "json"],
        ["import_keywords", data / "haiti/ht_keywords.csv"],
        ["import_places", data / "places/haiti_communes.geojson"],
        ["erase_sender", "+50930000007"],
        ["backup", archive],
        ["restore", archive, "--replace"],
    ]
    for program in deployment.programs:
        program.kill()
    for command in commands:
        started = time.perf_counter()
        deployment.run(*command)
        timings[command[0]] = (time.perf_counter() - started,) * 2
    return timings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    parser.add_argument("--scaled", action="store_true", help="PostgreSQL, Redis and Celery")
    parser.add_argument("--copy", type=Path, help="a folder that `scale --keep` filled, for the last size")
    parser.add_argument("--slowest", type=int, default=45)
    options = parser.parse_args()
    table = defaultdict(dict)
    for size in options.sizes:
        with scratch_folder() as folder:
            if options.copy and size == options.sizes[-1]:
                subprocess.run(["cp", "-a", f"{options.copy}/.", folder], check=True)
            with installation(folder, options.data, size, options.scaled) as (deployment, admin):
                timings = time_reads(admin)
                first, best = np.median(list(timings.values()), axis=0) * 1000
                print(
                    f"{size:,}: {len(timings)} reads, median {first:.0f} ms at first, then {best:.0f}",
                    flush=True,
                )
                timings |= time_writes(deployment, admin)
                timings |= time_commands(deployment, options.data.absolute())
        for name, seconds in timings.items():
            table[name][size] = seconds
    for name in sorted(table, key=lambda name: -max(table[name].values())[0])[: options.slowest]:
        cells = ("{:8.2f} s ({:6.2f})".format(*table[name].get(size, [np.nan] * 2)) for size in options.sizes)
        print(*cells, name)


if __name__ == "__main__":
    main()
