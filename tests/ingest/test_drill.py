import pytest

from tests.support.drill import run_drill


@pytest.mark.standalone
@pytest.mark.parametrize("scaled", [False, True], ids=["embedded", "scaled"])
def test_kills_lose_no_message_and_repeat_no_reply(tmp_path, scaled):
    report = run_drill(tmp_path, scaled, messages=400)
    assert not any(report["faults"].values()), report
    assert report["acknowledged"] == 432
    assert report["tried again after"]["no answer"] > 0
    assert report["replies"]["sent"] > 0
    assert report["answers during the fault"] == {503: 32}
    assert not any(secret in (tmp_path / "log").read_text() for secret in ("+256772", "no water", "Reply "))
