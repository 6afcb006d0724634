from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from ingest.models import Message
from triage.categories.models import Verdict
from triage.fields.models import Value
from triage.setup.files import jobs, storing, upload_limit, uploads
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
    def store_only_once(*arguments, save=storing.save_drafts, **options):
        if Message.objects.exists():
            raise MemoryError
        return save(*arguments, **options)

    monkeypatch.setattr(storing, "BATCH_ROWS", 1)
    url = uploaded(client, "text\nyes\nyes\nyes\n")
    client.post(url + "start/", {})
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(storing, "save_drafts", store_only_once)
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


@pytest.mark.parametrize("at_once_bytes", [1000, 0], ids=["small", "large"])
def test_the_plan_follows_the_choices_and_is_what_happens(client, work, water, monkeypatch, at_once_bytes):
    def plan(**choices):
        client.post(url + "preview/", choices)
        work("files")
        return client.get(url).json()["plan"]

    monkeypatch.setattr(uploads, "PLANNED_AT_ONCE_BYTES", at_once_bytes)
    url = uploaded(client, "Q1,Label,Notes\nno water,Watr,x\nhello,,\n,,y\n")
    assert plan()["problem"].startswith("Choose the column")
    found = plan(text_column="Q1")
    assert (found["left_out"], found["new_categories"]) == (["Notes"], ["Watr"])
    assert [found["counts"][name] for name in ("new", "undated", "without_text")] == [2, 2, 1]
    assert [each["suggestion"] for each in found["labels"]] == ["water"]
    assert plan(labels={"Watr": "water"})["new_categories"] == []
    assert not Message.objects.exists()

    client.post(url + "start/")
    work("files")
    assert list(Verdict.objects.values_list("message__text", "category")) == [("no water", water.pk)]
    assert upload(client, "text\nhello\nno water\n").status_code == 200
    work("files")
    assert uploads.plan_of(Import.objects.first())["counts"]["already_here"] == 2


def test_a_wrong_guess_of_the_header_can_be_corrected(client):
    answer = client.post(uploaded(client, "water\nfood\n") + "preview/", {"has_header": False}).json()
    assert (answer["preview"]["rows"], answer["plan"]["counts"]["new"]) == ([["water"], ["food"]], 2)


def test_the_plan_names_the_columns_at_fault_as_the_file_does(client, ready_made):
    url = uploaded(client, "Message,Received,Gender\nno water,soon,F\nno food,2026-03-14,?\n")
    draft = client.get(url).json()
    assert draft["rejections"][0]["reason"].startswith("Received “soon”")
    assert "column “Gender” that cannot be read, and are left out: 1." in draft["plan"]["notes"][-1]
    plan = client.post(url + "preview/", {"id_column": "Received"}).json()["plan"]
    assert "“Received” is chosen twice" in plan["problem"]


def test_a_stale_tab_neither_imports_by_choices_that_it_never_showed_nor_loses_the_undo(
    browse, supervisor, api, work
):
    client = api(supervisor)
    url = uploaded(client, "text,Operator\nno water,desk\n")
    tab = browse(supervisor, url.removeprefix("/api/v1"))
    version = client.post(url + "preview/", {"categories_column": "Operator"}).json()["version"]
    tab.get_by_role("button", name="Import", exact=True).click()
    tab.locator("#start").get_by_text("changed meanwhile").wait_for()

    assert client.post(url + "start/", {"version": version}).json()["state"] == "running"
    work("files")
    tab.get_by_role("button", name="Discard").click()
    tab.locator("#discard").get_by_text("changed meanwhile").wait_for()
    assert client.delete(url, {"state": "running"}).status_code == 409  # Stop came just too late.
    assert client.get(url).json()["can_undo"]


def test_the_plan_follows_a_choice_that_is_saved_just_as_the_last_plan_arrives(browse, supervisor, api):
    url = uploaded(api(supervisor), "text,Operator\nno water,desk\n")
    tab = browse(supervisor, url.removeprefix("/api/v1"))
    asks_again = tab.evaluate(
        """() => new Promise((answer) => {
            const saved = () => document.getElementById("choices").dispatchEvent(new Event("api:done"));
            addEventListener("htmx:afterSwap", () => queueMicrotask(() => {
                addEventListener("htmx:beforeRequest", () => answer(true));
                saved();
                answer(false);
            }), { once: true });
            saved();
        })"""
    )
    assert asks_again


def test_a_supervisor_imports_a_file_and_undoes_it_in_the_browser(browse, make_user, work, water, ready_made):
    content = "Phone,Date,Q1,Q2,Label\n+256772123456,03/04/2026,no water,F,Watr\n2.56772E+11,03/04/2026,a,,\n"
    tab = browse(make_user("supervisor"), "/imports/")
    tab.get_by_label("File").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": content.encode()}
    )
    tab.get_by_role("button", name="Upload and preview").click()
    tab.get_by_label("Text of the message").select_option("Q1")
    tab.get_by_label("Dates like").select_option("day-first")
    tab.get_by_label("Sex").select_option("Q2")
    tab.locator("#plan .badge.good", has_text="Q2").wait_for()
    tab.get_by_label("Did you mean “water”?").select_option("water")
    tab.get_by_role("button", name="Import", exact=True).click()
    tab.get_by_text("You can leave this page").wait_for()
    work("files")
    tab.get_by_text("was rounded by a spreadsheet").wait_for()
    assert (Verdict.objects.get().category, Value.objects.get().value) == (water, "F")

    tab.on("dialog", lambda question: question.accept())
    tab.get_by_role("button", name="Undo the import").click()
    tab.get_by_text("Undoing the import").wait_for()
    work("files")
    tab.get_by_text("Messages removed: 1.").wait_for()
