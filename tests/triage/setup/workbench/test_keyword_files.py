import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from lexicons.keywords import Keyword
from triage.categories.models import Category


@pytest.fixture
def send(api, admin):
    def post(content, user=admin, **options):
        file = SimpleUploadedFile("keywords.csv", content.encode())
        return api(user).post("/api/v1/keyword-file/", {"file": file, **options}, format="multipart")

    return post


@pytest.mark.parametrize(
    "content", ["category,keyword\nwater,{}\n", "category,keyword,strength\nwater,{},\n"]
)
def test_what_the_file_does_not_say_stays(content, send, make_category):
    water = make_category("water", Keyword("tap", "hint", "en"))
    report = send(content.format("tap؛ pump")).json()
    assert (report["added"], report["changed"], report["results"][0]["slug"]) == (1, 0, "water")
    assert water.patterns() == [Keyword("pump"), Keyword("tap", "hint", "en")]
    assert send("category,keyword,strength\nwater,tap,strong\n").json()["changed"] == 1
    assert Keyword("tap", "strong", "en") in water.patterns()


def test_the_preview_counts_what_a_restricted_keyword_would_hide(
    send, abuse, receive, listed, admin, make_user
):
    receive("my child is ill", "food for a child", "a child was raped", "no water")
    content = "category,keyword,notes\nabuse,child,x\nSeeds,maize,\n"
    report = send(content, dry_run=True).json()
    assert (report["hidden"], len(listed(admin)), Category.objects.count()) == (2, 3, 1)
    assert all(
        part in report["summary"] for part in ("keywords hide: 2.", "New categories: “Seeds”", "“notes”")
    )
    assert send(content, make_user("expert"), dry_run=True).status_code == 403
    assert (send(content).json()["hidden"], len(listed(admin))) == (2, 1)


def test_the_command_has_a_dry_run(command, tmp_path, db):
    (path := tmp_path / "keywords.csv").write_text("Category;Word;Strength\nWater;pump;\nwater;well;hint\n")
    for options, categories in (["--dry-run"], 0), ([], 1):
        assert command("import_keywords", path, *options) == "Keywords added or changed: 2. Categories: 1.\n"
        assert Category.objects.count() == categories


@pytest.mark.parametrize("address", ["keyword-file", "category-file"])
@pytest.mark.parametrize(
    ("rows", "reason"), [(501, "names 501 categories"), (100_001, "more than 100,000 rows")]
)
def test_a_file_past_a_limit_is_refused_before_its_rows_are_looked_up(
    address, rows, reason, api, expert, django_assert_max_num_queries
):
    content = "category,keyword\n" + "".join(f"c{number},tap\n" for number in range(rows))
    client, file = api(expert), SimpleUploadedFile("wrong.csv", content.encode())
    with django_assert_max_num_queries(20):
        answer = client.post(f"/api/v1/{address}/", {"file": file}, format="multipart")
    assert reason in answer.json()["detail"]
