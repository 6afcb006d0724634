import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicons import cores, normaliser
from lexicons.corpus import Corpus
from lexicons.normaliser import Normaliser, count_usage, read_corpus
from lexicons.readings import corrected_text
from lexicons.words import split_words
from tests.support.misspelling import misspell


def read(text, languages="en", **options):
    return corrected_text(text, Normaliser(languages.split(","), **options).read([text])[0].changes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("b4", "before"),
        ("we nid wata in Kotido, bore hole brokn", "we need water in Kotido, bore hole broken"),
        ("35 ppl in blok C7 need watr, card 0048-B", "35 people in blok C7 need water, card 0048-B"),
        ("2 late", "too late"),
        ("2 children r sick, send it 2 them", "2 children are sick, send it to them"),
        ("ur late but ur son is here", "you're late but your son is here"),
        ("ur not safe", "you're not safe"),
        ("HELPPPP US PLSSS", "HELP US PLEASE"),
        ("Dont 4get the chldrn", "Don't forget the children"),
        ("she is bleedin", "she is bleeding"),
        ("we needwater at the hos pital", "we need water at the hospital"),
        ("some times the docter is absnt", "sometimes the doctor is absent"),
        ("borehol brokn", "borehole broken"),
    ],
)
def test_english_is_corrected(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Hakuna maji Kakuma",
        "fgm in Kotido",
        "nou bezwen dlo ak manje nan kan an",
        "wata mace ta ce da ni babu ruwa",
        "we are in block B4, and need vitamin D and 5 m of rope",
        "we are 4 in room 2 the door is shut",
        "the U.S. team comes at 10am on the 4th, I'd say",
        "see http://x.org/ppl/watr or www.plz.com, ask @ppl or watr@aid.org #plz",
        "we live near Mr Watar in the valley",
        "our neighbour has diarrhoea",
        "hahaha hmmm that is odd",
    ],
)
def test_names_codes_links_and_other_languages_are_left_alone(text):
    assert read(text) == text


@pytest.mark.parametrize(
    ("languages", "text", "expected"),
    [
        (
            "fr",
            "bjr, l'hopitl est fermé et les enfnts ont faim",
            "bonjour, l'hôpital est fermé et les enfants ont faim",
        ),
        ("es", "nesecitamos agua y komida xfa", "necesitamos agua y comida por favor"),
        ("pt", "precisamos de ajdua hj", "precisamos de ajuda hoje"),
        ("ar", "نحتاج ماااااء ومسااعدة", "نحتاج ماء ومساعدة"),
        ("en,es", "los niños y las niñas", "los niños y las niñas"),
        ("en,fr", "we need medicin for them", "we need medicine for them"),
        ("en", "we nid wata 没有水喝了", "we need water 没有水喝了"),
        ("lg", "we nid wata", "we nid wata"),
    ],
)
def test_each_language_is_read_by_its_own_rules(languages, text, expected):
    assert read(text, languages) == expected


def test_only_the_stretch_in_the_language_is_corrected():
    text = "pls send help to the camp, wata mace ta haihu a gida babu likita ko wata unguwar zoma kusa"
    assert read(text).startswith("please send")
    assert read(text).endswith("ko wata unguwar zoma kusa")


def test_keywords_draw_corrections_and_never_change():
    text = "we have no aquatb for the ppl"
    assert read(text) == "we have no aquatb for the people"
    assert read(text, domain_words=["Aquatab", "ppl"]) == "we have no aquatab for the ppl"


def test_protected_words_never_change():
    assert read("we live in wata and nid help", protected=["Wata"]) == "we live in wata and need help"


def test_the_deployments_abbreviations_come_first_in_any_language():
    abbreviations = {"PPL": "pupils", "h/c": "health centre", "?": "what", "x": ""}
    assert read("ppl at the h/c x", abbreviations=abbreviations) == "pupils at the health centre x"
    assert read("pa gen h/c", "ht", abbreviations=abbreviations) == "pa gen health centre"


def test_a_word_that_many_senders_use_is_left_alone():
    assert read("we need a docter") == "we need a doctor"
    assert read("we need a docter", usage={"docter": 60, "doctor": 9_000}) == "we need a docter"


def test_a_language_without_a_dictionary_learns_from_usage():
    usage = {"bezwen": 300, "nou": 500, "manje": 200, "bzwen": 1}
    assert read("nou bzwen manjeee", "ht", usage=usage) == "nou bezwen manje"


def test_without_a_dictionary_a_real_neighbour_of_a_keyword_is_left_alone():
    assert read("kujipa moyo", "sw", usage={"moyo": 9}, domain_words=["kujiua"]) == "kujipa moyo"


def test_copies_of_a_message_count_once_in_usage():
    assert count_usage(["no watr no", "no watr no", "no food"]) == {"no": 2, "watr": 1, "food": 1}


def test_caches_stay_bounded_and_change_no_reading(monkeypatch):
    texts = misspell(["please bring clean water and medicine to the children"] * 100, share=0.5)
    expected = Normaliser(["en"]).read(texts)
    monkeypatch.setattr(normaliser, "MOST_CACHED_WORDS", 20)
    forgetful = Normaliser(["en"])
    assert forgetful.read(texts) == expected
    assert len(forgetful._seen) <= 20


@pytest.mark.parametrize("languages", [["en"], ["ht"], ["en", "fr", "ht"]])
def test_a_file_on_several_cores_is_read_as_its_messages_are_one_by_one(monkeypatch, languages):
    monkeypatch.setattr(cores, "usable_cores", lambda: 3)
    monkeypatch.setattr(normaliser, "_PART_MESSAGES", (10, 50))
    monkeypatch.setattr(normaliser, "_PART_WORDS", (10, 50))
    monkeypatch.setattr(normaliser, "_BATCH", 7)
    sentences = ["pls bring clean water 2 the hos pital", "", "nou bezwen manje", "l'école est fermée, svp"]
    texts = misspell(sentences * 60, share=0.3)
    alone = Normaliser(languages, usage=count_usage(texts))
    expected = Corpus.from_readings(alone.read([text])[0] for text in texts)
    corpus = read_corpus(texts, languages)
    assert (corpus.words, corpus.sequences()) == (expected.words, expected.sequences())
    assert any("" in sequence for sequence in corpus.sequences())


def test_affected_words_cover_every_message_that_a_keyword_changes():
    texts = misspell(["they gave us aquatab and posho for the cistern"] * 150, share=0.4)
    texts += ["we need aquataaaab", "we needposho now", "it is for the ppl", "there is no p0sho"]
    added = ["aquatab", "posho*", "cistern", "ppl"]
    before, after = Normaliser(["en"]), Normaliser(["en"], domain_words=added)
    affected = set(after.affected_words(added, split_words(" ".join(texts))))
    changed = [new for old, new in zip(before.read(texts), after.read(texts), strict=True) if old != new]
    assert len(changed) > 50
    assert all(affected.intersection(reading.written) for reading in changed)
    assert affected.isdisjoint(["they", "gave", "the"])


PIECES = split_words("u r 2 late b4 watr hos pital some times w o น้ำ sooo")
PIECES += ["http://", *"Üé@'/.\0\ud800\u200d"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.just(" ") | st.characters()).map("".join))
def test_any_text_is_read_and_its_corrected_text_holds_the_read_words(text):
    [reading] = Normaliser(["en"]).read([text])
    assert reading.written == split_words(text)
    assert split_words(corrected_text(text, reading.changes)) == reading.read
