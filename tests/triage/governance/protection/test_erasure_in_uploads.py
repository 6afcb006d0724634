import io
import re

import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.crypto import decrypt
from ingest.models import Message, Sender
from triage.analysis.discussions import chats
from triage.analysis.discussions.models import Block, Chat
from triage.analysis.lab.models import TableRow
from triage.governance.protection.erasure import erase_number
from triage.governance.protection.mentions import without_number
from triage.setup.files import repeats, storing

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


def test_a_number_that_lacks_a_digit_or_is_of_another_country_takes_nobodys_lines(admin):
    upload(admin, "chats", CHAT.replace("772 999888,which", "772 999888,mine\n4,+254772123456,which"))
    before = stored_chats()
    assert not erase_number(None, "077212345").matched
    assert stored_chats() == before
    assert erase_number(None, NUMBER).matched
    assert "which tent" in stored_chats()


def test_only_saved_views_about_the_person_go(admin):
    views = {"hers": "q=0772123456", f"{NUMBER} again": "q=water", "his": "q=%2B254772123456", "all": ""}
    for name, query in views.items():
        assert admin.post("/api/v1/views/", {"name": name, "query": query}).status_code == 200
    erase_number(None, NUMBER)
    assert [view["name"] for view in admin.get("/api/v1/views/").json()["results"]] == ["all", "his"]


def two_sheets():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        for row in (["my shelter", int(NUMBER)], ["no food, at all", "+256772999888"]):
            sheet = workbook.add_worksheet()
            sheet.write_row(0, 0, ["text", "sender"])
            sheet.write_row(1, 0, row)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        f"text;sender\nmy shelter;{NUMBER}\nno food, at all;+256772999888\n".encode(),
        b'text,Q7\nmy shelter,256 772 123456\n"no food, at all",+256772999888\n',
        f'{{"text": "my shelter", "from": "{NUMBER}"}}\n{{"text": "no food, at all"}}\n'.encode(),
        two_sheets(),
    ],
    ids=["CSV", "unknown column", "JSON", "workbook"],
)
def test_a_waiting_upload_loses_their_rows_and_the_rest_is_imported(admin, work, content):
    file = SimpleUploadedFile(f"From {NUMBER}", content)
    url = (
        f"/api/v1/imports/{admin.post('/api/v1/imports/', {'file': file}, format='multipart').json()['id']}/"
    )
    assert erase_number(None, NUMBER).matched
    assert not re.search("shelter|123456", admin.get(url).text)
    admin.post(url + "start/", {})
    work("files")
    assert Message.objects.get().text == "no food, at all"


def test_an_erasure_during_an_import_is_done_only_when_the_import_has_dropped_their_rows(
    admin, work, monkeypatch
):
    rows = [f"{word},{number}" for word in ("one", "two") for number in ("+256772999888", NUMBER)]
    pk = upload(admin, "imports", "\n".join(["text,sender", *rows]))
    admin.post(f"/api/v1/imports/{pk}/start/", {})
    draft, results = repeats.draft, []

    def erase_before_their_row_is_stored(*arguments):
        if Message.objects.count() == 1 and not results:
            results.append(erase_number(None, NUMBER))
        return draft(*arguments)

    monkeypatch.setattr(storing, "BATCH_ROWS", 1)
    monkeypatch.setattr(repeats, "draft", erase_before_their_row_is_stored)
    work("files", "protection")
    assert not results[0].done
    assert sorted(Message.objects.exclude(text="").values_list("text", flat=True)) == ["one", "two"]
    assert Sender.objects.get().number == "+256772999888"
    assert admin.get(f"/api/v1/imports/{pk}/").json()["state"] == "done"


def test_a_report_loses_their_rejected_rows_and_no_others(admin, work):
    pk = upload(admin, "imports", f"text,sender,date\na,{NUMBER},her day\nb,+256772999888,his day\n")
    admin.post(f"/api/v1/imports/{pk}/start/", {})
    work("files")
    erase_number(None, NUMBER)
    report = admin.get(f"/api/v1/imports/{pk}/")
    assert ["his day" in row["reason"] for row in report.json()["rejections"]] == [True]
    assert "999888" not in report.text
