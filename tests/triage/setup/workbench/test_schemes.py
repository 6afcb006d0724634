import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from lexicons.errors import InputError
from lexicons.keywords import Keyword
from triage.accounts.models import AuditEvent
from triage.categories.keywords import edit_keywords
from triage.categories.models import Category

SCHEME = """category,parent,definition,kind,restricted,keywords
Dirty water,water,"Brown, salty or smelly",,,"muddy, salty"
Water,,Wells and taps,Cases,,well; tap
Thanks,,,COUNT,no,
Stalking,Protection,,,yes,stalking
Protection,,,,yes,
Threats,Protection,,,no,threatened
"""


@pytest.fixture
def load(command, tmp_path, db):
    def run(text, *options):
        (path := tmp_path / "scheme.csv").write_text(text)
        return command("import_categories", path, *options)

    return run


@pytest.fixture
def upload(api):
    def post(user, text, **fields):
        body = {"file": SimpleUploadedFile("scheme.csv", text.encode()), **fields}
        return api(user).post("/api/v1/category-file/", body, format="multipart")

    return post


def stored():
    rows = Category.objects.values_list("name", "parent__name", "definition", "kind", "restricted")
    return {name: tuple(rest) for name, *rest in rows}


def test_a_scheme_is_imported_and_a_second_import_changes_nothing(load, receive, listed, admin):
    _secret, plain = receive("he threatened me", "muddy water")
    assert "New categories: 6" in load(SCHEME, "--dry-run")
    assert stored() == {}
    assert "New categories: 6. Changed: 0. New keywords: 6." in load(SCHEME)
    assert stored() == {
        "Dirty water": ("Water", "Brown, salty or smelly", "cases", False),
        "Water": (None, "Wells and taps", "cases", False),
        "Thanks": (None, "", "count", False),
        "Protection": (None, "", "cases", True),
        "Stalking": ("Protection", "", "cases", True),
        "Threats": ("Protection", "", "cases", True),
    }
    assert listed(admin) == [plain]
    edit_keywords(None, Category.objects.get(slug="water"), [Keyword("well", "hint")])
    before = stored(), AuditEvent.objects.count()
    for text in (SCHEME, "category,restricted,definition\nProtection,no,\nDirty water,,\n"):
        assert load(text) == "New categories: 0. Changed: 0. New keywords: 0.\n"
    assert (stored(), AuditEvent.objects.count()) == before


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("a,b,\nb,a,", "under itself"),
        ("a,,\nb,a,\nc,b,\nd,c,", "a › b › c › d"),
        ("a,,\nb,Protecton,", "row 3: There is no category named “Protecton”"),
        ("a,,\nb,,\nOther,a,\nother,b,", "row 5: “other” has another parent"),
        ("a b,,\na-b,,", "row 3: There is already a category named “a b”"),
        ("a,,sometimes", "row 2: kind “sometimes” is not cases or count"),
        ("a,,\n???,,", "row 3: A category's name needs"),
        ("", "no categories"),
    ],
)
def test_a_bad_file_is_refused_whole(load, rows, reason):
    with pytest.raises(InputError, match=reason):
        load(f"category,parent,kind\n{rows}\n")
    assert stored() == {}


def test_other_usual_headings_are_understood(load):
    load(
        "Category;Parent category;Description;Sensitive?;Keyword\nHarm;;;X;\nThreats;Harm;In words;;threat\n"
    )
    assert stored()["Threats"] == ("Harm", "In words", "cases", True)
    assert Category.objects.get(slug="threats").patterns() == [Keyword("threat")]


def test_a_file_may_turn_a_branch_over(load):
    load("category,parent\na,\nb,a\nc,b\ntop,\n")
    load("category,parent\na,b\nb,top\nc,top\n")
    assert {name: row[0] for name, row in stored().items()} == {"a": "b", "b": "top", "c": "top", "top": None}


def test_an_old_file_does_not_undo_a_merge(load, change, admin):
    load(SCHEME)
    change(admin, "dirty-water", "merge", into="water")
    load(SCHEME)
    assert "Dirty water" not in stored()
    assert stored()["Water"] == (None, "Wells and taps", "cases", False)


def test_an_upload_restricts_only_for_an_admin_who_says_who_is_cleared(upload, admin, expert, make_user):
    assert upload(expert, SCHEME).status_code == 403
    assert "Say who is cleared" in upload(admin, SCHEME, needs_cleared=True).json()["detail"]
    assert stored() == {}
    reader = make_user()
    assert upload(admin, SCHEME, needs_cleared=True, cleared=[reader.username]).json()["unattended"] == []
    assert reader.categories.count() == 3
    for rows in ("Water,Protection,", "Threats,Water,", "Protection,,mine"):
        assert upload(expert, f"category,parent,keywords\n{rows}\n").status_code == 403
    assert upload(expert, "category,parent\nTaps,Water\n").json()["added"] == 1


def test_the_starter_scheme_takes_in_the_lists_that_exist(api, expert, make_category, receive, listed):
    make_category("Thanks")
    client, body = api(expert), {"languages": ["fr", "sw"]}
    assert client.post("/api/v1/starter-scheme/", body).json()["added"] == 6
    assert client.post("/api/v1/starter-scheme/", body).json()["keywords"] == 0
    types = {name: row for name, row in stored().items() if row[0] == "Feedback type"}
    assert len(types) == 6
    assert all(row[1].startswith("La personne") for row in types.values())
    assert (types["Rumours"][2], types["Thanks"][2]) == ("count", "cases")
    complaint, _other = receive("hatujapokea chakula", "habari za asubuhi")
    assert listed(expert, category="complaints")[0] == complaint


def test_add_category_takes_a_parent(command, abuse):
    assert "restricted" in command("add_category", "Stalking", "--parent", "abuse", "--kind", "count")
    assert stored()["Stalking"] == ("abuse", "", "count", True)
