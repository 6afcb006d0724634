"""Times the lab, and a 50,000-line discussion, on a real server: python -m benchmarks.lab DATA"""

import argparse
import csv
import io
import itertools
import resource
import tempfile
import time
from pathlib import Path

from tests.support.harness import Deployment, wait_until

MESSAGES = 6000
CHAT_LINES = 50_000


def as_csv(paths, columns, size):
    rows = [row for path in paths for row in csv.DictReader(io.StringIO(path.read_text(encoding="utf-8")))]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(itertools.islice(itertools.cycle(rows), size))
    return text.getvalue().encode()


def timed(name, action):
    started = time.perf_counter()
    result = action()
    print(f"{name:44}{time.perf_counter() - started:7.2f} s", flush=True)
    return result


def time_command(deployment, table):
    path = deployment.folder / "labelled.csv"
    path.write_bytes(table)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    options = ["--look-for", "water", "--development", 0, "--test", 0]
    done = timed("Command: ten folds of unigrams", lambda: deployment.run("experiment", path, *options))
    print(f"{'  of which CPU':44}{sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:7.2f} s")
    print(done.stdout.split("\n\n")[0])


def time_server(deployment, table, chat):
    headers = deployment.add_user("admin", "admin")
    deployment.serve()

    def call(method, path, **options):
        return deployment.http.request(
            method, f"/api/v1/{path}", headers=headers, **options
        ).raise_for_status()

    def finished(collection, **options):
        path = f"{collection}{call('POST', collection, **options).json()['id']}/"
        wait_until(lambda: time.sleep(0.2) or call("GET", path).json()["progress"] in ("done", "failed"))
        if error := call("GET", path).json()["error"]:
            raise RuntimeError(error)
        return path

    uploaded = timed(
        "Upload the table", lambda: call("POST", "lab/tables/", files={"file": ("t.csv", table)})
    )
    settings = {"table": uploaded.json()["id"], "label_column": "categories", "look_for": "water"}
    settings |= {"development": 0, "test": 0}
    path = timed("Server: ten folds of unigrams", lambda: finished("lab/experiments/", json=settings))
    for part in ("results/", "features/", "messages/?wrong=true"):
        timed(f"  {part}", lambda part=part: call("GET", path + part))
    path = timed("Upload and analyse the chat", lambda: finished("chats/", files={"file": ("c.csv", chat)}))
    for part in (f"lines/?offset={CHAT_LINES - 100}", "regions/"):
        timed(f"  {part}", lambda part=part: call("GET", path + part))
    timed("  delete", lambda: call("DELETE", path))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    table = as_csv([data / "haiti/en_train.csv", data / "haiti/en_dev.csv"], ["text", "categories"], MESSAGES)
    chat = as_csv([data / "chat/train.csv"], ["time", "speaker", "text"], CHAT_LINES)
    with tempfile.TemporaryDirectory() as folder, Deployment(folder) as deployment:
        time_command(deployment, table)
        time_server(deployment, table, chat)


if __name__ == "__main__":
    main()
