import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicons.places import PlaceFinder, Spelling

# (name, parent)
PLACES = [
    ("Ouest", None), ("Centre", None), ("North", None), ("Léogâne", 0), ("Carrefour", 0),
    ("Croix-Des-Bouquets", 0), ("Port-au-Prince", 0), ("Petit-Goâve", 0), ("Delmas", 0), ("Cabaret", 0),
    ("Jacmel", None), ("Cayes-Jacmel", None), ("Saint-Marc", None), ("Thomassique", 1), ("Kotido", 2),
    ("Kotido", 14), ("Moroto", 2), ("Bukooli", 14), ("Bukooli", 16), ("Kabale", None), ("Kibaale", None),
    ("Jinja", None), ("Acul du Nord", None), ("غزة", None), ("เชียงใหม่", None), ("Moyo", None),
    ("Nòdwès", None), ("Cap-Haïtien", None), ("Limbé", None),
]  # fmt: skip


def finder_with(*extra):
    spellings = [Spelling(place, name) for place, (name, _) in enumerate(PLACES)]
    return PlaceFinder([*spellings, *extra], {place: parent for place, (_, parent) in enumerate(PLACES)})


FINDER = finder_with()


def found(text):
    place = FINDER.find(text)
    return None if place is None else PLACES[place][0]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Leogan", "Léogâne"),
        ("no water, LÉOGÂNE!", "Léogâne"),
        ("nou grangou Leyogàn", "Léogâne"),
        ("kwadebouke pa gen dlo", "Croix-Des-Bouquets"),
        ("croix des bouquet", "Croix-Des-Bouquets"),
        ("m nan poto prens", "Port-au-Prince"),
        ("portauprince", "Port-au-Prince"),
        ("ptoprens kraze", "Port-au-Prince"),
        ("moun tigwav", "Petit-Goâve"),
        ("petit gaove", "Petit-Goâve"),
        ("delma33", "Delmas"),
        ("depatman ndws la", "Nòdwès"),
        ("vil kap ayisyen", "Cap-Haïtien"),
        ("st marc", "Saint-Marc"),
        ("nan kafou nou swaf", "Carrefour"),
        ("no water in Kotdo", "Kotido"),
        ("Kibaale", "Kibaale"),
        ("Kabale", "Kabale"),
        ("لا يوجد ماء بغزة", "غزة"),
        ("น้ำท่วมที่เชียงใหม่ครับ", "เชียงใหม่"),
    ],
)
def test_a_place_is_found_however_it_is_spelt(text, name):
    assert found(text) == name


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("the health centre is closed", None),
        ("he lost a limb", None),
        ("we are in Centre", None),
        ("Centre department has no water", "Centre"),
        ("storm coming from the north", None),
        ("the cabaret fell", None),
        ("we are in Cabaret", "Cabaret"),
        ("moyo wangu unauma", None),
        ("wilaya ya Moyo", "Moyo"),
        ("grangou ap touye nou", None),
    ],
)
def test_a_common_word_needs_evidence(text, name):
    assert found(text) == name


@pytest.mark.parametrize(
    "text", ["Carrefour Feuilles", "kafou-fey", "rue Jacmel", "Jinja Road", "in Thomassin", "Bukooli", ""]
)
def test_what_is_in_doubt_is_not_guessed(text):
    assert found(text) is None


def test_punctuation_ends_a_name():
    assert found("Carrefour, Mahotiere 81") == "Carrefour"


def test_the_longest_name_wins():
    finder = finder_with(Spelling(99, "Carrefour Feuilles"))
    assert [finder.find(text) for text in ("Carrefour Feuilles", "kafou fey", "Carrefour")] == [99, 99, 4]
    assert found("Cayes Jacmel") == "Cayes-Jacmel"


def test_a_larger_place_settles_a_shared_name():
    assert FINDER.find("Bukooli, Moroto") == 18


def test_a_town_inside_the_district_of_its_name_gives_the_district():
    assert FINDER.find("Kotido") == 14


def test_where_the_writer_is_beats_where_they_came_from():
    assert found("we came from Port-au-Prince and sleep in Jacmel") == "Jacmel"


def test_staff_decide_how_a_name_is_used():
    assert finder_with(Spelling(9, "Cabaret", "always")).find("cabaret needs tents") == 9
    assert finder_with(Spelling(8, "Radio Delmas", "never")).find("heard on radio delmas") is None


def test_a_place_field_needs_no_evidence():
    assert FINDER.find_name("centre") == 1
    assert FINDER.find_name("Bukooli") is None


@settings(max_examples=50)
@given(st.lists(st.text(max_size=12), max_size=4), st.text(max_size=40))
def test_any_names_and_text_give_a_known_place_or_none(names, text):
    finder = PlaceFinder([Spelling(place, name) for place, name in enumerate(names)])
    assert finder.find(" ".join([text, *names])) in (None, *range(len(names)))


INFLECTED = """
Харків: ми у Харкові; до Харкова
Херсон: під Херсоном
Київ: у Києві
Одеса: в Одесі
Маріуполь: з Маріуполя
Тернопіль: у Тернополі
Кривий Ріг: у Кривому Розі
Біла Церква: у Білій Церкві
Запоріжжя: у Запоріжжі
Горловка: мы в Горловке
ጎንደር: በጎንደር ውሃ የለም; ከጐንደርም
ባሕር ዳር: በባህር ዳር
টেকনাফ: টেকনাফে পানি নেই; টেকনাফের
উখিয়া: উখিয়ায়
الرقة: للرقة; وبالرقة
دير الزور: بدير الزور
Baydhaba: waxaan joognaa Baydhabo; Baydhabo biyo ma jiraan
Belet Weyne: Beledweyne; Beletweyne
Kismaayo: Kismayo
Gaalkacyo: Galkacyo
Muqdisho: Muqdishu
Artibonite: dans lartibonite
صور:
"""


def test_an_inflected_name_is_found_and_a_look_alike_is_not():
    names, texts = zip(*(line.split(":") for line in INFLECTED.strip().splitlines()), strict=True)
    finder = PlaceFinder(Spelling(place, name) for place, name in enumerate(names))
    expected = {text: place for place, some in enumerate(texts) for text in some.split(";") if text}
    expected |= dict.fromkeys(["صورة", "кий", "біла хата", "харчі", "ጎን"])
    assert {text: finder.find(text) for text in expected} == expected
