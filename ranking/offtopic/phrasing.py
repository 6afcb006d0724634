"""The small words of questions and short answers.

Model-written, in English, French, Spanish, Portuguese, Swahili, Haitian Creole and Arabic.
"""

from lexicons.words import split_words


def _folded(words: str) -> frozenset[str]:
    return frozenset(split_words(words))


YES = _folded("yes y ye yeah yea yep yup yah oui ouais si sim ndio ndiyo naam wi نعم ايوه اجل")
NO = _folded("no n nope nah never non nao hapana لا كلا")
OPEN_QUESTION = _folded(
    """what which who whom whose where when why how
    quel quelle quels quelles quoi qu comment pourquoi combien quand qui
    cual cuales quien donde cuando como cuanto cuanta cuantos cuantas qual quais quem onde quanto quantos
    nini gani wapi lini nani vipi ngapi wangapi mingapi mangapi vingapi
    kisa ki kijan kouman kote poukisa konbyen kile ماذا ما كيف اين متى لماذا كم"""
)
CLOSED_QUESTION = _folded(
    """do does did is are was were am has have had can could will would should shall may must
    don doesn didn isn aren est avez etes je eske هل"""
)
ASKS_FOR_NUMBER = _folded(
    """many much old often far age number rate scale price cost year percentage
    combien nombre cuanto cuanta cuantos cuantas edad numero quanto quantos quantas idade
    ngapi wangapi mingapi mangapi vingapi umri idadi konbyen laj كم عدد عمرك"""
)
NUMBERS = _folded(
    """zero none one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty
    fifty hundred thousand once twice aucun un une deux trois quatre cinq sept huit neuf dix
    cero ninguno uno dos tres cuatro cinco seis siete ocho nueve diez um dois duas quatro sete oito nove dez
    moja mbili tatu nne tano sita saba nane tisa kumi mmoja wawili watatu wanne watano
    youn twa kat senk sis uit nef dis واحد اثنان ثلاثة اربعة خمسة ستة سبعة ثمانية تسعة عشرة"""
)
UNITS = _folded(
    """about around almost over under old times people persons year years yrs month months week weeks day days
    hour hours hr hrs minute minutes min mins km kms mile miles metres meters litres liters kg percent
    ans jours heures personnes anos dias horas personas miaka siku saa dakika watu jou moun سنة ايام"""
)
COURTESIES = _folded(
    """please pls plz thanks thank thx ok okay sir madam hello hi sure really course indeed
    merci svp bonjour gracias hola obrigado obrigada asante tafadhali mesi souple bonjou شكرا"""
)
FUNCTION_WORDS = (
    OPEN_QUESTION
    | CLOSED_QUESTION
    | _folded(
        """a an the and or but if so because as of in on at to for from by with about into than then
        i me my we us our you your u ur he him his she her it its they them their this that these those
        there here be been being not no yes all any some very too also just only still yet now s t m ve re ll
        le la les l un une des du de d et ou mais dans sur pour par avec au aux en ce c cette que ne n pas
        j tu il elle nous vous ils mon ma mes notre nos votre vos ai avons sont y
        el los las una del al con para por es son mi su nos se lo o os um uma da em com
        na ya wa za kwa ni katika cha sisi mimi hii yetu sana
        mwen nou yo li nan ak pou pa ap te sa yon gen w k
        في من على الى عن مع هذا هذه انا نحن هو هي ان و"""
    )
)
