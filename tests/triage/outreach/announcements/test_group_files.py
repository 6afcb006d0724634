import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.models import Sender


@pytest.fixture
def send(api, supervisor):
    client = api(supervisor)
    url = f"/api/v1/groups/{client.post('/api/v1/groups/', {'name': 'Teachers'}).json()['id']}/members/"

    def post(content, **options):
        file = SimpleUploadedFile("list.csv", content.encode())
        return client.post(url, {"file": file, **options}, format="multipart").json()

    return post


@pytest.mark.parametrize(
    "content",
    ["{}\n{}\n", "Phone\n{}\n{}\n", "Contact\n{}\n{}\n", "Ann,{}\nBen,{}\n", "No;Who;Cell\n1;A;{}\n2;B;{}\n"],
)
def test_a_list_of_numbers_is_previewed_and_read_under_any_heading_or_none(content, send):
    content = content.format("+256772000001", "+256 772 000002")
    assert send(content, dry_run=True)["summary"].startswith("New members: 2. Members already: 0.")
    assert not Sender.objects.exists()
    assert [send(content)["changed"] for _ in range(2)] == [2, 0]


def test_a_cell_that_is_no_number_is_named_by_its_row(send):
    assert "list.csv, row 3: it is not a phone number" in send("Phone\n+256772000001\nask Ann\n")["detail"]


def test_a_full_group_takes_nobody_new(send, monkeypatch):
    monkeypatch.setattr("triage.outreach.announcements.groups.MAX_MEMBERS", 2)
    both = "+256772000001\n+256772000002\n"
    assert [send(both)["changed"] for _ in range(2)] == [2, 0]
    assert send(both + "+256772000003\n")["detail"] == "A group can have at most 2 members."
    assert Sender.objects.count() == 2
