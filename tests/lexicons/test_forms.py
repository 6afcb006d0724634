"""Each line of FORMS is `keyword: what it matches | what it must not match`. The words are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicons.corpus import Corpus
from lexicons.cue_finder import Cue, CueFinder
from lexicons.grammar import Grammar, grammars
from lexicons.keywords import Keyword, KeywordMatcher, index_words
from lexicons.stems import Stemmer, has_word_forms, without_article
from lexicons.syllables import join_syllables, split_syllables
from lexicons.words import split_words

FORMS = {
    "ar": """
        اغتصاب: لاغتصاب الاغتصاب للاغتصاب باغتصابها واغتصابهن | غضب
        اعتداء_جنسي: لاعتداء_جنسي الاعتداء_الجنسي اعتداءات_جنسية | اعتداء_جسدي
        ماء: وماء بماء وبالماء للماء مياه والمياه ماؤنا | سماء مساء دماء مائة أسماء مأوى
        دواء: لدواء الأدوية دوائي دواؤهم | هواء سواء أدوات
        خيمة: بخيمة خيمتنا وخيمتي خيام بالخيام خيمات | مخيم قيمة
        طفل: طفلنا لطفلي أطفالنا للأطفال طفلة | طفح حفل
        الأطفال: طفل أطفالي | إطفاء
        مدرسة: بالمدرسة مدرستنا المدارس | مدرس دراسة
        مستشفى: مستشفانا بمستشفاهم ومستشفاه | مستشارنا
        مأوى: مأوانا لمأواهم | ماؤنا
        لاجئ: اللاجئين للاجئين لاجئون |
        سم: السم بالسم | بسم اسم سمك السمك موسم
        حر: الحر | بحر الحرية حرب
        مال: بالمال أموالنا | كمال جمال شمال مالك
        شرطة: للشرطة | شرط
        اغتصب*: واغتصبوها |
    """,
    "fr": """
        eau: deau leau eaux | beau peau seau veau cadeau bureau niveau
        école: lecole decole lécole ecoles | colle décoller
        aide: daide laide maider | raide laid
        hôpital: lhopital dhopital hopitaux |
        enfant: denfants lenfant | éléphant
        arme: darmes | larme larmes alarme charme
        argent: dargent largent | urgent sergent
        abri: dabri labri | cabri
        ange: | danger mange
    """,
    "pt": """
        inundação: inundações inundacoes | fundação
        violação: violações | violão
        hospital: hospitais | hóspede
        mãe: mães | mão mais
        ferido: ferida feridas | feriado
        homem: homens |
        água: águas | égua
        cães: cão | cais
        comida: comidas | como
        mal: | mais
    """,
    "ru": """
        вода: воды воду водой | водка водитель завод года
        еда: еды едой | беда среда едва
        ребёнок: ребенка дети детей | деталь
        лекарства: лекарств лекарствами | лекция
        раненый: раненых ранен ранили | рано ранний
        мина: мины минами | минута мини
    """,
    "uk": """
        вода: води водою воді | водій водія завод
        ліки: ліків ліками | лікар ліжко
        їжа: їжі їжу | їжак
        діти: дитина дітей дитини | дід
        світло: світла | світ
        зґвалтування: згвалтування зґвалтували |
        біль: болю | біля більше
        гуманітарка: гуманітарки гуманітарку гуманітарці |
    """,
    "am": """
        ሕክምና: ህክምና የሕክምና ለህክምና ሕክምናው | ሐኪም
        ውሃ: ውኃ ዉሀ የውሃ ውሃው ውሃና ውሃችን በውኃም | ውሻ ውሸት
        ምግብ: የምግብ ምግቡ ምግብና ምግቦች ምግባችን ምግቡን | ግብ ምግባር
        ልጅ: ልጄ ልጆች ልጆቻችን ለልጆቹ | ልብ
        ቤት: ቤታችን ቤቶች ከቤት | ጎረቤት ባለቤት
        በሽታ: በበሽታው በሽታዎች | ሽታ
        ሽታ: | በሽታ
        ደም: ደሙ የደም | ቀደም ደሞዝ ደሞ
        ፀሐይ: ጸሀይ |
        ሕክም*: የህክምና |
    """,
    "bn": """
        পানি: পানির পানিতে পানিও পানী | পান পানের জাপানি
        ধর্ষণ: ধর্ষণের ধর্ষন ধর্ষিতা | বর্ষণ দর্শন
        শিশু: শিশুদের শিশুটিকে শিশুরা | শিশির
        বন্যা: বন্যায় বন্যার | বন্য কন্যা
        ঘর: ঘরে ঘরগুলো | ঘড়ি
        ভাত: ভাতের | ভাতা
        চাল: চালের | চালক চালু
        মা: মায়ের | মাটি মার মাছ
    """,
    "hi": """
        बाढ़: बाढ बाढ़ों | बाड़ बाद
        पानी: पानीसे | पान पाने पापी
        बच्चा: बच्चे बच्चों | बचा
        दवा: दवाएं दवाओं दवाइयाँ | दावा हवा
        लड़की: लडकी लड़कियों | लकड़ी लड़का
        भूकंप: भूकम्प |
        गाँव: गांव गांवों |
        आग: | आगे
    """,
    "ha": """
        ruwa: ruwan ruwanmu ruwansu ruwana | rawa karuwa faruwa ruwaito
        abinci: abincin abincinmu | abin
        yunwa: yunwar | yuwa
        yaro: yaron yara yaranmu | yare
        likita: likitan likitoci likitocin |
        gida: gidanmu gidaje gidajensu | gada
        ƙauye: kauyen ƙauyukan |
        ciki: cikinta | cikin
        hari: harin | Buhari Haruna
        magani: maganin magunguna | magana
    """,
    "so": """
        biyo: biyaha biyihii biyuhu biyahayaga | iibiyo bixiyo
        cunto: cuntada cuntadii cuntooyinka | cunug
        cudur: cudurka cudurro cudurrada | cudud
        isbitaal: isbitaalka isbitaallada cusbitaalka |
        carruur: carruurta caruurtayda |
        guri: guriga gurigayga guryaha | guur
        dab: dabka | daba dabayl
        bad: badda | badan
        daad: daadka daadadka | dad dadka wadaad
        biyaha: biyo |
    """,
    "sw": """
        mtoto: watoto | moto toto
        watoto: mtoto |
        chakula: vyakula |
        kisima: visima kisimani | sima
        mwalimu: walimu | elimu
        maji: majini | mji jini majina
        mafuriko: furiko | mafuta
        hospitali: hospitalini mahospitalini |
        ugonjwa: magonjwa | mgonjwa
        kubakwa: alibakwa nimebakwa aliyebakwa hajabakwa | kubaki alibaki kubwa
        baka: alinibaka wamembaka kubaka | mpaka tabaka
        kupiga: amepigwa | mpira
        kujeruhi: wamejeruhiwa alimjeruhi |
        kujiua: nitajiua amejiua | kujua anajua
        ananipiga: | anapiga kupiga
        kazi: kazini | makazi
        rushwa: | imerushwa
        dini: | madini
        mwizi: wezi | mwezi
    """,
    "lg": """
        amazzi: mazzi n'amazzi gamazzi | amazi
        emmere: mmere emere yemmere | emmeeri
        omwana: abaana mwana baana | omwaka
        omulwadde: abalwadde mulwadde | obulwadde
        eddagala: ddagala | eddaala
        ekizimbe: ebizimbe bizimbe |
        njala: enjala | enjuba
        omuntu: abantu | ekintu
        okuyamba: batuyamba kuyamba |
    """,
    "ht": """
        dlo: dloa dleau | lo
        manje: manger mange manjea | manch danje
        medikaman: medicaman médicaments |
        lafyèv: fyev |
        polis: lapolis | politik
        sove: sovem sovenou | souvan
        rad: radmwen | radyo
        van: | vann avan
        sekou: | sekous
    """,
    "en,fr,ha,so,sw,lg,ht": """
        food: foods | flood
        rape: raped | grapes drape
        anger: | danger
        ill: | till mill
        ear: | dear
        tent: tents | intent
        ruwa: ruwan |
        eau: deau |
    """,
    # A script says which rules apply, so these need no setting.
    "en": """
        ماء: وبالماء | سماء
        ምግብ: የምግብ |
        পানি: পানির |
        вода: води воды | водій
        ruwa: | ruwan
    """,
}


def matched(languages, keyword, texts):
    stemmer, corpus = Stemmer(languages.split(",")), Corpus.from_texts(texts)
    matcher = KeywordMatcher([keyword], stemmer, index_words(corpus.words, stemmer))
    return [text for text, hit in zip(texts, matcher.matches(corpus.ids, corpus.offsets), strict=True) if hit]


@pytest.mark.parametrize("languages", FORMS)
def test_a_keyword_matches_its_forms_and_no_look_alike(languages):
    found, expected = {}, {}
    for line in FORMS[languages].strip().splitlines():
        keyword, forms, others = (part.split() for part in line.replace(":", "|").split("|"))
        found[keyword[0]] = matched(languages, Keyword(keyword[0]), forms + others)
        expected[keyword[0]] = forms
    assert found == expected


def test_every_grammar_is_in_the_table():
    assert grammars().keys() <= FORMS.keys()
    assert [has_word_forms(code) for code in ("ha", "es", "om")] == [True, True, False]


def test_a_form_that_was_taken_out_is_left_out_of_that_keyword_alone():
    texts = ["clean water", "clean waters", "clean waters, clean water", "cleaning water"]
    assert matched("en", Keyword("clean water", without="clean waters,no such words"), texts) == [
        texts[0],
        *texts[2:],
    ]
    corpus, stemmer = Corpus.from_texts(["ruwan"]), Stemmer(["ha"])
    keywords = [Keyword("ruwa", without="ruwan"), Keyword("ruwan")]
    matcher = KeywordMatcher(keywords, stemmer, index_words(corpus.words, stemmer))
    assert matcher.hits(corpus.ids, corpus.offsets).toarray().tolist() == [[False, True]]
    assert [len(ids) for ids in matcher.word_ids] == [0, 1]


@pytest.mark.parametrize(
    ("language", "cue", "text", "expected"),
    [
        ("ar", "نزيف", "مصابة بنزيف", 1),
        ("am", "እሳት", "በእሳቱ ተቃጠለ", 1),
        ("uk", "під завал", "ми під завалами", 1),
        ("ha", "babu ruwa", "babu ruwan sha", 1),
        ("fr", "besoin aide", "besoin daide", 1),
        ("ht", "touye", "yap touyem", 1),
        ("fr", "arme", "une larme", 0),
        ("sw", "okoa", "ameokoa", 0),
        ("en", "rai", "rain", 0),
    ],
)
def test_a_cue_matches_the_forms_of_its_own_language_but_no_other_tense(language, cue, text, expected):
    finder = CueFinder([Cue("life", cue, [language])], ["life"], without_article)
    assert finder.counts(Corpus.from_texts([text])).tolist() == [[expected]]


def test_the_models_join_a_form_to_a_base_only_if_that_is_in_use():
    assert Stemmer(["ha"]).shared_stems(["ruwan", "ruwa", "gidan", ""]) == ["ruwa", "ruwa", "gidan", ""]


def test_a_language_needs_only_data():
    rules = [{"prefix": ["a e", "- n"], "suffix": "t", "gives": "*o"}, {"suffix": "im", "shortest": 4}]
    table = {"keywords": ["all"], "script": "Latin", "letters": "q>k", "whole": "totalim"}
    grammar = Grammar("xx", table | {"stages": {"all": rules}})
    assert grammar.bases("enqart", "keywords") == ["enkart", "karo", "nkaro"]
    assert [grammar.bases(word, "keywords") for word in ("sefarim", "tarim", "totalim")] == [
        ["sefar"],
        [],
        [],
    ]
    assert grammar.bases("sefarim", "cues") == []


@given(st.text("abeiklmnortuwy3الوبهتنيءየበውሃችንምেরটাঃोंें़ахіїґ", max_size=12))
def test_any_word_matches_itself_and_has_no_empty_base(text):
    stemmer = Stemmer(["en", "sw", "ha", "so", "lg", "ht", "pt"])
    for word in split_words(text):
        assert stemmer.stem(word) in stemmer.keys(word)
        assert all(stemmer.other_bases(word))


def test_ethiopic_syllables_are_put_together_as_they_were():
    letters = "".join(map(chr, range(0x1200, 0x1380)))
    assert join_syllables(split_syllables(letters)) == letters
