import os

import pytest

from tests.support.installations import migrated, run_python

READ = """from triage.categories.models import Entry
print(*Entry.objects.values_list("message__text", flat=True))"""


@pytest.mark.standalone
def test_it_reads_whole_senders_and_nothing_once_its_worker_has_gone(tmp_path):
    (tmp_path / "old.csv").write_text(
        "sender,text\n+256772000001,water\n+256772000002,food\n+256772000001,well\n+256772000002,rice\n"
    )
    with migrated(tmp_path) as deployment:
        deployment.run("import_messages", tmp_path / "old.csv")
        assert run_python(deployment, "-m", "triage.pipeline.second_reader", -1).returncode == 0
        assert not deployment.script(READ).split()
        assert run_python(deployment, "-m", "triage.pipeline.second_reader", os.getpid()).returncode == 0
        assert set(deployment.script(READ).split()) in ({"water", "well"}, {"food", "rice"})
