import pytest

from ingest.models import Message
from lexicons.errors import InputError
from triage.setup.demo.sample import new_login


@pytest.mark.parametrize("username", ["admin", "demo"])
def test_the_demo_neither_fills_a_real_installation_nor_gives_a_login_to_it(make_user, username):
    make_user("admin", username=username)
    with pytest.raises(InputError, match="not the demo"):
        new_login()
    assert not Message.objects.exists()


def test_a_second_run_keeps_the_sample_and_gives_a_new_password(db):
    first, count = new_login(), Message.objects.count()
    assert new_login() != first and Message.objects.count() == count > 100
