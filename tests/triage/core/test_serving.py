"""The product as an operator runs it: real commands, a real web server and real workers."""

import re

import pytest

from tests.support.harness import has_ended, wait_until
from tests.support.installations import migrated

pytestmark = pytest.mark.standalone


@pytest.mark.parametrize("scaled", [False, True], ids=["embedded", "celery"])
def test_a_posted_message_reaches_its_queue(tmp_path, scaled):
    keywords = tmp_path / "keywords.csv"
    keywords.write_text("category,keyword\nwater,borehole\n")
    with migrated(tmp_path, scaled) as deployment:
        deployment.run("import_keywords", keywords)
        analyst, gateway = deployment.add_user("reader", "analyst"), deployment.add_gateway("line")
        deployment.serve()
        texts = ["thank you", "bore hole brokn in Kotido"]
        batch = [
            {"id": str(index), "sender": "+256772123456", "text": text} for index, text in enumerate(texts)
        ]
        for _ in range(2):
            assert deployment.http.post("/api/v1/messages/", json=batch, headers=gateway).is_success
        deployment.settle()
        queue = list(deployment.walk("/api/v1/categories/water/queue/", analyst))

        assert [(item["text"], item["keyword_match"]) for item in queue] == [
            (texts[1], True),
            (texts[0], False),
        ]
        assert deployment.http.get("/api/v1/messages/", headers=gateway).status_code == 401
        assert deployment.http.get("/static/core/base.css").status_code == 200
        assert "already in use" in deployment.run("serve", "--port", deployment.port, check=False).stderr
    assert not re.search("Traceback|ERROR|Kotido|772123456", (tmp_path / "log").read_text())


def test_the_demo_serves_ranked_messages_to_its_login_and_stops_whole(unstarted):
    demo = unstarted.launch(
        "manage.py", "demo", "--port", unstarted.port, "--folder", unstarted.folder / "demo"
    )
    unstarted.settle()
    login = dict(re.findall(r"(Username|Password): (\S+)", (unstarted.folder / "log").read_text()))
    form = {name.lower(): value for name, value in login.items()}
    unstarted.http.get("/login/")
    unstarted.http.post("/login/", data=form | {"csrfmiddlewaretoken": unstarted.http.cookies["csrftoken"]})
    assert "<mark>bore hole</mark>" in unstarted.http.get("/inbox/?category=water").text

    family = demo.family()
    demo.process.kill()
    demo.process.wait()
    wait_until(lambda: all(map(has_ended, family)))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add_user", "reader", "--role", "analyst", "--categories", "nowhere"], "no category named"),
        (["add_category", "!!"], "needs a letter"),
    ],
)
def test_a_mistake_gets_one_line(deployment, arguments, cause):
    done = deployment.run(*arguments, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause in done.stderr
