from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from ingest.models import Message
from triage.setup.files import importing, jobs, upload_limit, uploads
from triage.setup.files.models import Import, Piece

FILE = "Phone,Date,Q1\n+256772123456,03/04/2026,no water\n2.56772E+11,03/04/2026,no food\n"


@pytest.fixture
def client(api, make_user):
    return api(make_user("supervisor"))


def upload(client, content=FILE):
    file = SimpleUploadedFile("survey.csv", content.encode())
    return client.post("/api/v1/imports/", {"file": file}, format="multipart")


def uploaded(client, content=FILE):
    return f"/api/v1/imports/{upload(client, content).json()['id']}/"


def test_an_upload_is_previewed_and_kept_encrypted(client):
    preview = upload(client).json()["preview"]
    assert preview["headings"] == ["Phone", "Date", "Q1"]
    assert preview["guesses"] == {"sender": "Phone", "sent_at": "Date"}
    assert preview["rows"][0] == ["+••••••••••••", "03/04/2026", "no water"]
    assert "772123456" not in Piece.objects.get().sealed
    assert not Message.objects.exists()


def test_an_ambiguous_file_comes_back_for_a_choice_and_is_dropped_once_imported(client, work, monkeypatch):
    monkeypatch.setattr(uploads, "PIECE_BYTES", 10)
    url = uploaded(client)
    assert "Choose the column" in client.post(url + "start/", {}).json()["detail"]
    client.post(url + "start/", {"text_column": "Q1"})
    work("files")
    assert "day first or month first" in client.get(url).json()["error"]

    client.post(url + "start/", {"text_column": "Q1", "date_order": "day-first"})
    work("files")
    report = client.get(url).json()
    assert (report["state"], report["added"], report["preview"]) == ("done", 1, None)
    assert [rejection["where"] for rejection in report["rejections"]] == ["row 3"]
    assert not Piece.objects.exists()
    assert client.post(url + "start/", {}).status_code == 409


def test_an_import_goes_on_after_a_crash(client, work, monkeypatch):
    def store_only_once(*arguments, save=importing.save_drafts, **options):
        if Message.objects.exists():
            raise MemoryError
        return save(*arguments, **options)

    monkeypatch.setattr(importing, "BATCH_ROWS", 1)
    url = uploaded(client, "text\nyes\nyes\nyes\n")
    client.post(url + "start/", {})
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(importing, "save_drafts", store_only_once)
        jobs.run_imports()
    assert client.get(url).json()["done"] == 1
    work("files")
    assert (client.get(url).json()["added"], Message.objects.count()) == (3, 3)


def test_a_file_that_keeps_crashing_the_worker_is_handed_back(client, work):
    url = uploaded(client, "text\nyes\n")
    client.post(url + "start/", {})
    Import.objects.update(attempts=jobs.MOST_ATTEMPTS)
    work("files")
    assert client.get(url).json()["state"] == "draft"


def test_uploads_are_private_to_the_supervisor_who_made_them(client, api, make_user):
    url, admin = uploaded(client), api(make_user("admin"))
    assert [admin.get(url).status_code, admin.delete(url).status_code] == [404, 404]
    assert upload(api(make_user("analyst"))).status_code == 403


def test_discarded_and_forgotten_uploads_are_deleted(client):
    client.delete(uploaded(client))
    uploaded(client)
    Import.objects.update(created_at=timezone.now() - timedelta(days=2))
    kept = upload(client).json()["id"]
    jobs.clear_old_uploads()
    assert list(Piece.objects.values_list("upload", flat=True)) == [kept]


def test_uploads_past_the_limits_are_refused(client, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_WAITING_UPLOADS", 1)
    upload(client)
    assert "uploads waiting" in upload(client).json()["detail"]
    monkeypatch.setattr(upload_limit, "MAX_UPLOAD_BYTES", 10)
    assert "An upload can be at most" in upload(client).json()["detail"]


def test_a_supervisor_imports_a_file_in_the_browser(browse, make_user, work):
    tab = browse(make_user("supervisor"), "/imports/")
    tab.get_by_label("File").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": FILE.encode()}
    )
    tab.get_by_role("button", name="Upload and preview").click()
    tab.get_by_label("Text of the message").select_option("Q1")
    tab.get_by_label("Dates like").select_option("day-first")
    tab.get_by_role("button", name="Import", exact=True).click()
    tab.get_by_text("Reading the file").wait_for()
    work("files")
    tab.get_by_text("was rounded by a spreadsheet").wait_for()
    assert Message.objects.get().text == "no water"
