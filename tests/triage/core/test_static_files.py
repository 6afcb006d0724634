import re

from triage.core.static_files import stamped_url


def test_a_changed_script_gives_every_file_a_new_address(tmp_path):
    script = tmp_path / "desk/inbox/static/inbox/inbox.js"
    script.parent.mkdir(parents=True)
    script.write_text("old")
    before = stamped_url(tmp_path)
    script.write_text("new")
    assert stamped_url(tmp_path) != before


def test_a_file_is_served_under_this_stamp_an_older_one_or_none(client, db):
    (address,) = re.findall(r"/static/\w{8}/core/base.css", client.get("/login/").text)
    for each in (address, "/static/00000000/core/base.css", "/static/core/base.css"):
        assert b":root" in client.get(each).getvalue()
