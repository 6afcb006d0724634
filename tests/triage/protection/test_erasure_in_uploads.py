import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.crypto import decrypt
from triage.discussions import chats
from triage.discussions.models import Block, Chat
from triage.lab.models import TableRow
from triage.protection.erasure import erase_number
from triage.protection.mentions import without_number

NUMBER = "+256772123456"
CHAT = """id,speaker,text
1,+256 772 123456,my shelter is behind the mosque
2,Nurse,ring 0772-123456 or 0772 999888 about the tent
3,+256 772 999888,which tent?
"""


@pytest.fixture
def admin(api, make_user):
    return api(make_user("admin", may_see_numbers=True))


def upload(admin, path, text):
    file = SimpleUploadedFile(f"Chat with {NUMBER}.csv", text.encode())
    return admin.post(f"/api/v1/{path}/", {"file": file}, format="multipart").json()["id"]


def stored_chats():
    sealed = Block.objects.values_list("lines", "anonymised")
    return " ".join(
        [*Chat.objects.values_list("name", flat=True), *(decrypt(text) for both in sealed for text in both)]
    )


def test_a_chat_loses_the_lines_and_the_number_of_someone_who_never_texted(admin):
    pk = upload(admin, "chats", CHAT)
    admin.post("/api/v1/erasures/", {"number": NUMBER})
    lines = admin.get(f"/api/v1/chats/{pk}/lines/").json()["results"]
    assert [(line["speaker"], line["text"]) for line in lines] == [
        ("Speaker 1", ""),
        ("Nurse", "ring ███ or 0772 999888 about the tent"),
        ("+256 772 999888", "which tent?"),
    ]
    assert "mosque" not in stored_chats()
    assert "123456" not in stored_chats()


def test_an_analysis_under_way_does_not_bring_erased_lines_back(admin, monkeypatch):
    study = chats.study

    def erase_meanwhile(*arguments):
        erase_number(None, NUMBER)
        return study(*arguments)

    monkeypatch.setattr(chats, "study", erase_meanwhile)
    upload(admin, "chats", CHAT)
    assert "mosque" not in stored_chats()


def test_a_lab_table_keeps_no_number_and_loses_the_rows_of_someone_who_never_texted(admin):
    upload(
        admin, "lab/tables", f"text,mood,phone\nno tent,sad,{NUMBER}\nring 0772123456,calm,+256772999888\n"
    )
    erase_number(None, NUMBER)
    assert list(TableRow.objects.values_list("text", flat=True)) == ["ring ••••••••••"]


@pytest.mark.parametrize(
    ("text", "number", "kept"),
    [
        ("ring ٠٧٧٢١٢٣٤٥٦ now", NUMBER, "ring ███ now"),
        ("ring 0772123457", NUMBER, "ring 0772123457"),
        ("ring 0772123456", "3456", "ring 0772123456"),
        ("ring 0772123456", "UNICEF", "ring 0772123456"),
    ],
)
def test_only_the_persons_own_number_is_blacked_out(text, number, kept):
    assert without_number(text, number) == kept
