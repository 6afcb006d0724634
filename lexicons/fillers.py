"""Words that say nothing of a message's subject.

Model-written, in English, French, Spanish, Portuguese, Swahili, Haitian Creole and Arabic. Stop words cover
more languages.
"""

from collections.abc import Iterable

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

# More words that would only clutter a list of topics. They are by language, since a filler of one language
# can be a subject in another. Models still read them.
_STOP_WORDS = {
    "en": """above after again against ago almost already although always among another anyone
    anything around away back before behind below between both cannot come comes coming could couldn
    down during each either else enough even ever every everyone everything few get gets getting
    give go goes going gone got good hasn haven having herself himself however itself keep know last
    least less let like made make many maybe might mine more morning most much myself near never
    next none nor nothing off often okay once one other others ours ourselves out over own per put
    quite rather really said same say see several shouldn since someone something soon such sure
    take tell themselves though through till today together toward under until upon using want wasn
    way weren whether while within without won wouldn yours yourself dont cant""",
    "fr": """afin ainsi alors apres aucun aussi autre autres avait avant avoir beaucoup bien car
    cela celle celui ces cet ceux chez comme deja depuis donc dont elles encore entre etait etant
    ete etre faire fait ici leur leurs lui mais meme moi non ont oui parce peu peut plus puis
    quelque rien sans ses soit sommes son sous suis tes toi ton toujours tous tout toute toutes tres
    trop vers voici voila""",
    "es": """algo ante antes aqui asi aun cada como desde ella ellas ellos entre era esa ese eso
    esta estamos estan estar este esto estos estoy favor fue hace han hasta hay mas mis mucho muy
    nada nosotros nuestra nuestro otra otro pero porque sin sobre somos soy sus tambien tenemos
    tengo tiene toda todo todos uno""",
    "pt": """agora ainda aos aqui ate das depois dos ela elas ele eles entre essa esse esta estamos
    estao este estou favor foi isso isto mais mas meu minha muito nao nas nossa nosso pela pelo
    porque sao sem ser seu sobre sou sua tambem tem temos tenho todo todos tudo voce""",
    "sw": """ambao ambayo ambaye bado baada bila hadi hakuna hapa hapo hata hawa hayo hili hiyo
    hivyo hizi huko huu huyu ili kabla kama kila kuna kutoka kuwa kwamba kwenye lakini mpaka ndani
    ndio nyingi pamoja pia sasa tena tuna vya wala wao wetu wewe wote yake yangu yao yeye zaidi
    zetu""",
    "ht": """anko anpil ankor avek bay deja depi fe genyen isit jan kap ke konsa kounya lot map men
    menm nap oswa ou paske pat pi poko san se sou ta tou toujou tout vle yap ye""",
    "ar": """التي الذي الذين ايضا اذا الان الا انه انها اي بعد بعض بين تلك ثم جدا حتى حيث ذلك عند
    عندنا عليه غير فيه فيها قبل قد كان كانت كل كما لا لدينا لقد لكن لم لن لنا له لها ليس منذ منها
    نعم هل هم هنا هناك ولا وهو""",
    "so": """aad aan ah ama aniga annaga ay ayaa ayuu baa badan hadda haddii iyo isaga iyada kale
    kala ka kii ku kuwa laakiin laga lagu loo markii mid oo sida soo ugu uu waa wax waxa waxaa
    waxaan waxay""",
    "ha": """akwai amma ana ba bayan cewa cikin da daga dai domin don duk ga har ita kamar kan ko
    kuma mai masu mun muna na ne sai shi suka sun suna ta wanda wani wannan wata ya yadda yake yana
    zai""",
    "am": """እና ነው ላይ ውስጥ ግን ወደ ጋር ይህ ያለ ሁሉ በጣም ነበር ናቸው እኔ እኛ እሱ እሷ ደግሞ ወይም እስከ ስለ አለ ምን ብቻ እንደ""",
    "hi": """और का की के को है हैं था थे थी में से पर यह वह हम आप मैं नहीं भी तो कि लिए कर रहा रहे
    रही बहुत कृपया हमारे हमें""",
    "uk": """але без був була було вже ви вони все для до дуже же за коли ми на нам нас не немає під
    про та так там тут це що як""",
}


def stop_words(languages: Iterable[str]) -> set[str]:
    """English always counts, since it is mixed into most other languages."""
    return set(FILLERS).union(*(word_set(_STOP_WORDS.get(code, "")) for code in ("en", *languages)))
