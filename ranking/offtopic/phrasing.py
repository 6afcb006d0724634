"""The words of short answers, and of the questions that invite them.

Model-written, in English, French, Spanish, Portuguese, Swahili, Haitian Creole and Arabic.
"""

from lexicons.fillers import COURTESIES
from lexicons.words import word_set

YES = word_set("yes y ye yeah yea yep yup yah oui ouais si sim ndio ndiyo naam wi نعم ايوه اجل")
NO = word_set("no n nope nah never non nao hapana لا كلا")
ASKS_FOR_NUMBER = word_set(
    """many much old often far age number rate scale price cost year percentage
    combien nombre cuanto cuanta cuantos cuantas edad numero quanto quantos quantas idade
    ngapi wangapi mingapi mangapi vingapi umri idadi konbyen laj كم عدد عمرك"""
)
NUMBERS = word_set(
    """zero none one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty
    fifty hundred thousand once twice aucun un une deux trois quatre cinq sept huit neuf dix
    cero ninguno uno dos tres cuatro cinco seis siete ocho nueve diez um dois duas quatro sete oito nove dez
    moja mbili tatu nne tano sita saba nane tisa kumi mmoja wawili watatu wanne watano
    youn twa kat senk sis uit nef dis واحد اثنان ثلاثة اربعة خمسة ستة سبعة ثمانية تسعة عشرة"""
)
UNITS = word_set(
    """about around almost over under old times people persons year years yrs month months week weeks day days
    hour hours hr hrs minute minutes min mins km kms mile miles metres meters litres liters kg percent
    ans jours heures personnes anos dias horas personas miaka siku saa dakika watu jou moun سنة ايام"""
)
# These may surround an answer: `yes of course`.
PADDING = COURTESIES | word_set("ok okay sure really course indeed")
