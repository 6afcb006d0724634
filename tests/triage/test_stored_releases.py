"""What a release stored opens whole in every later one.

`releases/` holds a backup of each: the demo's model-written messages, with verdicts, a note and a
referral. Beside it are its users' tokens and what the API gave them then.
"""

import json
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parent / "releases").glob("*.zip"))


@pytest.mark.standalone
@pytest.mark.parametrize("backup", RELEASES, ids=lambda path: path.stem)
def test_a_releases_data_opens_whole(deployment, backup):
    deployment.run("restore", backup)
    deployment.serve()
    for seen in json.loads(backup.with_suffix(".json").read_text()):
        now = list(deployment.walk(seen["path"], {"Authorization": f"Bearer {seen['token']}"}))
        assert seen["results"]
        assert [{field: item[field] for field in seen["results"][0]} for item in now] == seen["results"]
