import pytest

from triage.categories.keywords import set_form
from triage.categories.learning import refit
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.vocabulary import texts_of
from triage.categories.models import Entry, ModelVersion, Restriction
from triage.categories.reading import rereading
from triage.setup.workbench.spelling_rules import remove_rule, save_rule

TEXTS = [
    "the h/c has no watr",
    "go to the hlth/ctr, not to the hlth post",
    "block c has no water, ask h",
    "hos pital is far and the hospitl is shut",
    "the hospitl has no tents pls",
    "we need wash kits, pls help",
    "she was rpd last night",
    "she was rapedd",
    "hello there",
    "",
]


def readings():
    matrix = current_matrix()
    entries = Entry.objects.order_by("pk").values_list("pk", "corrections", "fold")
    words = [(*each, texts_of(matrix.words_of(*matrix.rows_of(each[:1])))) for each in entries]
    return words, set(Restriction.objects.values_list("message", "cause", "released"))


@pytest.fixture
def read_again(monkeypatch):
    """The ids of the messages that are read again."""
    ids, reread = [], rereading._reread
    monkeypatch.setattr(rereading, "_reread", lambda some: (ids.extend(some), reread(some)))
    return ids


def test_each_rule_gives_what_reading_everything_again_gives(
    abuse, make_category, admin, receive, work, api, monkeypatch
):
    monkeypatch.setattr(rereading, "STEP", 2)
    monkeypatch.setattr(rereading, "TASK_MESSAGES", 3)
    shelter = make_category("shelter", "tent", "wash", "hospital", "water")
    ids = receive(*TEXTS)
    api(admin).put(f"/api/v1/messages/{ids[-2]}/translation/", {"text": "the h/c has no hospitl"})
    rules = [
        *[("h/c", "health centre"), ("hlth", "health"), ("hlth/ctr", "clinic"), ("rpd", "raped")],
        *[
            ("wash", "wash sector"),
            ("hospitl", ""),
            ("hos", ""),
            ("pls", ""),
            ("rapedd", ""),
            ("watr", "war"),
        ],
    ]
    edits = [lambda rule=rule: save_rule(admin, *rule) for rule in rules]
    edits += [lambda rule=rule: remove_rule(admin, rule[0]) for rule in rules]
    edits += [
        lambda out=out: set_form(admin, shelter, "tent", "tents", taken_out=out) for out in (True, False)
    ]
    work()
    changes = 0
    for edit in edits:
        before = readings()
        edit()
        work()
        after = readings()
        rereading.reread_later(ids)
        work()
        assert readings() == after
        changes += after != before
    assert changes >= len(rules)  # The rules do have an effect.


def test_a_rule_reads_only_the_messages_that_have_all_its_words(admin, receive, work, read_again):
    ids = receive(*TEXTS, "hxc and cxh", "plan c")
    save_rule(admin, "h/c", "health centre")
    work()
    assert sorted(read_again) == [ids[0], ids[2]]


def test_models_are_fitted_again_once_and_only_after_many_messages_have_changed(
    water, admin, receive, work, monkeypatch
):
    monkeypatch.setattr(rereading, "FEWEST_FOR_REFIT", 3)
    monkeypatch.setattr(rereading, "TASK_MESSAGES", 4)
    receive(*(f"the bhx number {number} is dry" for number in range(12)), "one bhy")
    fits = ModelVersion.objects.count()
    for word, reading, more in [("dry", "", 0), ("bhy", "borehole", 0), ("bhx", "borehole", 1)]:
        save_rule(admin, word, reading)
        work()
        assert ModelVersion.objects.count() == fits + more


def test_messages_that_were_read_again_do_not_take_over_the_sample(water, admin, receive, work, monkeypatch):
    monkeypatch.setattr(refit, "SAMPLE_MESSAGES", 6)
    receive(*(f"{word} number {number}" for word in ("bhx", "water") for number in range(10)))

    def sample():
        matrix = current_matrix()
        return matrix.message_id[refit.Fitting(matrix, [water]).sample].tolist()

    before = sample()
    save_rule(admin, "bhx", "borehole")
    work()
    assert sample() == before
