from triage.accounts.models import User
from triage.core.queries import built_once


def test_a_query_is_built_once_for_its_arguments_and_run_every_time(make_user):
    built = []

    @built_once
    def with_role(role):
        built.append(role)
        return User.objects.filter(role=role).order_by("pk")

    first = make_user("expert")
    assert (list(with_role("expert")), list(with_role("viewer"))) == ([first], [])
    assert not with_role("expert").filter(pk=0)
    second = make_user("expert")
    assert list(with_role("expert")) == [first, second]
    assert built == ["expert", "viewer"]
