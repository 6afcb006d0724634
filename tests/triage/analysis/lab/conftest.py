import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.subprocesses import run_in_subprocess
from triage.analysis.lab import experiments, predictions
from triage.categories.verdicts import import_labels

YES = [f"so hungry in camp c{at} today" for at in range(24)]
NO = [f"thanks for news n{at} today" for at in range(24)]


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """Spares each test the child's start-up. Call it to have the child back."""

    def use(runner):
        for module in (experiments, predictions):
            monkeypatch.setattr(module, "run_in_subprocess", runner)

    use(lambda function, *arguments: function(*arguments))
    return lambda: use(run_in_subprocess)


@pytest.fixture
def expert(make_user):
    return make_user("expert")


@pytest.fixture
def food(make_category, receive):
    """A category with verdicts. `food.judge(yes, texts)` adds more, and gives their ids."""
    category = make_category("food", "rice")

    def judge(yes, texts):
        ids = receive(*texts)
        import_labels({pk: [category] * yes for pk in ids}, [category])
        return ids

    category.judge, category.yes, category.no = judge, judge(True, YES), judge(False, NO)
    return category


@pytest.fixture
def run(api, work):
    """`run(user, **settings)` finishes an experiment, and gives its address in the API."""

    def start(user, **fields):
        source = {} if "table" in fields else {"category": "food"}
        fields = {"folds": 2, "development": 0, "test": 0, **source, **fields}
        answer = api(user).post("/api/v1/lab/experiments/", fields)
        assert answer.status_code == 200, answer.content
        work("lab")
        return f"/api/v1/lab/experiments/{answer.json()['id']}/"

    return start


@pytest.fixture
def upload(api):
    def post(user, **fields):
        rows = [f"{text},{text in YES},+256772555{at:03},0772 123456" for at, text in enumerate(YES + NO)]
        file = SimpleUploadedFile("survey.csv", "\n".join(["Message,mood,Phone,helper", *rows]).encode())
        return api(user).post("/api/v1/lab/tables/", {"file": file, **fields}, format="multipart").json()

    return post
