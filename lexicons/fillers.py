"""Words that say nothing of a message's subject.

Model-written, in English, French, Spanish, Portuguese, Swahili, Haitian Creole and Arabic.
"""

from lexicons.words import word_set

OPEN_QUESTION = word_set(
    """what which who whom whose where when why how
    quel quelle quels quelles quoi qu comment pourquoi combien quand qui
    cual cuales quien donde cuando como cuanto cuanta cuantos cuantas qual quais quem onde quanto quantos
    nini gani wapi lini nani vipi ngapi wangapi mingapi mangapi vingapi
    kisa ki kijan kouman kote poukisa konbyen kile ماذا ما كيف اين متى لماذا كم"""
)
CLOSED_QUESTION = word_set(
    """do does did is are was were am has have had can could will would should shall may must
    don doesn didn isn aren est avez etes je eske هل"""
)
COURTESIES = word_set(
    """please pls plz kindly thanks thank thx hello hi dear sir madam svp merci bonjour bonsoir hola gracias
    obrigado obrigada tafadhali asante tanpri souple mesi bonjou bonswa شكرا مرحبا"""
)
FUNCTION_WORDS = (
    OPEN_QUESTION
    | CLOSED_QUESTION
    | word_set(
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
FILLERS = FUNCTION_WORDS | COURTESIES
