import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.models import Outgoing
from triage.desk.replies.models import ReplyTemplate

TRUCK = {
    "text": "Reference {reference}. A truck comes to {place}.",
    "translations": {"sw": "Lori linakuja {place}."},
}


def sent():
    return list(Outgoing.objects.order_by("in_reply_to").values_list("text", flat=True))


def test_a_template_is_offered_in_the_persons_language_with_its_blanks_filled(
    line, water, supervisor, write, call, pages
):
    template = call(supervisor, "reply-templates", text="Old")["id"]
    call(supervisor, f"reply-templates/{template}", "put", name="Truck", **TRUCK)
    first = write("no water")
    assert f'data-fill="Reference #{first}."' in pages(supervisor).get(f"/messages/{first}/context/").text
    call(supervisor, f"messages/{first}/language", "put", language="sw")
    second = write("hakuna maji", place="Kotido")
    assert 'data-fill="Lori linakuja Kotido."' in pages(supervisor).get(f"/messages/{second}/context/").text
    assert "{name}" in call(supervisor, "reply-templates", status=400, text="Dear {name}")["detail"]


def test_a_bulk_reply_and_the_acknowledgement_are_worded_for_each_person(
    line, supervisor, receive, call, work
):
    call(supervisor, "reply-templates", **TRUCK)
    english, swahili = receive("hello", place="Moroto") + receive(
        "jambo", place="Kotido", sender="+256772000009"
    )
    call(supervisor, f"messages/{swahili}/language", "put", language="sw")
    draft = {"messages": [english, swahili], "text": TRUCK["text"], "translate": True}
    call(
        supervisor,
        "bulk-replies",
        segments=call(supervisor, "bulk-replies/preview", **draft)["segments"],
        **draft,
    )
    call(
        supervisor,
        "acknowledgement",
        "put",
        enabled=True,
        text="Got {reference}",
        translations={"sw": "Asante {reference}"},
    )
    (again,) = receive("tena", sender="+256772000009")
    work("replies")
    assert sent() == [
        f"Reference #{english}. A truck comes to Moroto.",
        "Lori linakuja Kotido.",
        f"Asante #{again}",
    ]


def test_the_preview_refuses_what_send_refuses_and_a_line_break_is_one_character(
    line, owner, write, call, api
):
    pk = write("hello")
    assert (
        "too long"
        in call(owner, "bulk-replies/preview", status=400, messages=[pk], text="ж" * 1500)["detail"]
    )
    form = {"text": "One\r\nTwo"}
    assert api(owner).post("/api/v1/segments/", form, format="multipart").json()["characters"] == 7
    api(owner).post(f"/api/v1/messages/{pk}/replies/", form, format="multipart")
    assert sent() == ["One\nTwo"]


def test_a_closing_text_that_cannot_go_resolves_nothing(line, case, owner, write, call):
    write("STOP")
    call(owner, f"messages/{case}/replies", status=400, text="All done", resolve=True)
    assert call(owner, f"cases/{case}", "get")["status"] == "open"


@pytest.fixture
def upload(supervisor, api):
    def post(content):
        file = SimpleUploadedFile("templates.csv", content.encode())
        return (
            api(supervisor).post("/api/v1/reply-templates/import/", {"file": file}, format="multipart").json()
        )

    return post


def test_an_import_joins_rows_by_name_and_changes_nothing_the_second_time(water, upload):
    rows = (
        "Name;Category;Language;Text\nTruck;Water;EN;A truck comes\ntruck;;sw;Lori linakuja\n;;;Thank you\n"
    )
    assert [(each["added"], each["changed"]) for each in (upload(rows), upload(rows))] == [(2, 0), (0, 0)]
    answer = upload("name,text,Swahili,Empty\nTruck,Two trucks come,Malori mawili,")
    assert (answer["added"], answer["changed"], answer["left_out"]) == (0, 1, ["Swahili"])
    truck = ReplyTemplate.objects.get(name="Truck")
    assert (truck.category, truck.texts) == (water, ["Two trucks come", "Lori linakuja"])


def test_an_import_with_a_bad_row_names_it_and_stores_nothing(upload):
    assert "row 3" in upload("text,category\nHello,\nBye,Watr")["detail"].lower()
    assert not ReplyTemplate.objects.exists()


def test_an_import_refuses_a_row_that_would_replace_an_earlier_one(upload):
    refusal = upload("name,language,text\nTruck,sw,Lori linakuja\nTruck,,A truck comes")["detail"]
    assert "row 3" in refusal
    assert "same name and language" in refusal


@pytest.mark.parametrize("heading", ["Nom", "Title"])
def test_an_import_reads_other_headings_and_drops_unseen_characters(heading, upload):
    upload(f"{heading},Langue,Texte\nCamion,fr,Il arrive\xa0!\0\nCamion,en,It is coming")
    assert ReplyTemplate.objects.get(name="Camion").texts == ["Il arrive !", "It is coming"]


def test_an_import_reads_a_language_by_its_name(upload):
    upload("name,language,text\nTruck,English,A truck comes\nTruck,Français,Un camion arrive")
    template = ReplyTemplate.objects.get()
    assert (template.language, template.translations) == ("en", {"fr": "Un camion arrive"})


def test_a_long_list_of_templates_has_pages(supervisor, pages):
    ReplyTemplate.objects.bulk_create(ReplyTemplate(text=f"Truck {number}.") for number in range(30))
    first, second = (pages(supervisor).get(f"/reply-templates/?page={page}").text for page in (1, 2))
    assert ("Truck 29." in first, "?page=2" in first, "Truck 29." in second) == (False, True, True)
