"""Word lists, all in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FIRST_PERSON = _words("i me my mine myself")
FIRST_PERSON_PLURAL = _words("we us our ours ourselves")
SECOND_PERSON = _words("you your yours yourself yourselves")
DETERMINERS = _words("a an the my our your his her their its this that these those some any each every another")
MODALS = _words("can cannot could may might must shall should will would ought")
AUXILIARIES = _words("am is are was were be been being have has had do does did") | MODALS
NEGATIONS = _words("not no never cannot nor neither")
PREPOSITIONS = _words("""
    about above across after against along among around as at before behind below between by down during for
    from in into near of off on onto out over since through to toward towards under until up upon with within
    without
""")
ADVERBS = _words("""
    also always already even ever just kinda never now often only once sometimes still sure too very much so
    really actually currently recently usually finally definitely totally absolutely truly generally mostly
""")

STOP_WORDS = (
    FIRST_PERSON
    | FIRST_PERSON_PLURAL
    | SECOND_PERSON
    | DETERMINERS
    | AUXILIARIES
    | NEGATIONS
    | PREPOSITIONS
    | ADVERBS
    | _words("""
        he she it they him them hers theirs themself themselves himself herself itself and or but if then than
        because while though although when where what which who whom whose why how there here all both few many
        more most other others such own same again yet having doing s t d m ll re ve said says don didn doesn
        isn wasn aren won haven hasn couldn wouldn
    """)
)

EMPTY_WORDS = _words("""
    agree amazing anything appreciate awesome bad beautiful bet big bit bye care chat check cheer cheers congrats
    congratulation congratulations cool difference everything excited exciting fantastic feel fun get glad go
    gonna good goodbye great guess haha happy hear hello hey hi hope idea important incredible indeed inspiring
    interesting keep kind know let like lol look lot lovely luck make matter mean nice nothing oh ok okay
    perfect please pretty proud right see something soon sorry sound special stuff super support sweet take talk
    tell thank thanks thing think time true try wait way welcome well wonderful word worry wow yay yeah yep yes
""")
"""Lemmas that fill friendly talk and, alone, say nothing worth remembering."""

RELATIONS = _words("""
    aunt baby boss boyfriend brother cat child children classmate colleague cousin coworker dad daughter doctor dog
    fam family father fiance fiancee flatmate friend girlfriend godfather godmother granddaughter grandfather
    grandma grandmother grandpa grandson husband kid stepfather stepmother
    landlord landlady manager mentor mom mother mum neighbor neighbour nephew niece parent partner pup puppy
    roommate sibling sister son teacher team uncle wife
""")
PLACE_CUES = _words("in to from near around")

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTING = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty
"""
NUMBERS = {word: value for value, word in enumerate(_COUNTING.split())}
ABBREVIATIONS = _words("mr mrs ms dr prof st mt jr sr vs etc e.g i.e approx dept inc ltd")

CONTRACTIONS = {
    "can't": "cannot",
    "won't": "will not",
    "shan't": "shall not",
    "ain't": "am not",
    "let's": "let's",
    "gonna": "going to",
    "wanna": "want to",
    "gotta": "have to",
    "'cause": "because",
    "cuz": "because",
    "ya": "you",
    "im": "I am",
    "ive": "I have",
    "dont": "do not",
    "didnt": "did not",
    "cant": "cannot",
}
SHORTHAND = _words("u ur r ill id hes shes theyre isnt wasnt doesnt havent wont couldnt w")
"""Chat spellings that hide a pronoun or a verb, so that the words around them cannot be rewritten safely."""
CONTRACTED_ENDINGS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will"}
THIRD_PERSON_FORMS = {"am": "is", "are": "is", "were": "was", "have": "has", "do": "does"}

FOREIGN_STOP_WORDS = _words("""
    ich und nicht ist das der ein eine mein meine habe bin wir nach je suis le les une est et mon pas dans avec
    nous pour du des yo el los las una mi es y en que por para soy tengo eu meu minha não uma com em sono il che
    di mio mia ho ik het een niet mijn heb jag och är att jest nie się w bir ve ben saya dan yang di de la
""")
"""Common words of other languages in Latin script, which tell those from English."""

NEVER_LAST = _words("a an the my our your their and or but of to at in for with from i is am are was because")
"""A line that ends in one of these is taken to go on."""
SUBORDINATORS = _words("because cause cos coz bc since although whereas unless until if whether while whilst when")
"""Each ties the next clause to the one before."""
CLAUSE_OPENERS = _words("i we you they he she that which who when where because if how what")
RELATIVES = _words("that which who")
MOTION = _words("go move travel drive fly come get return head")
PERFECTS = _words("been got gotten had become given taken made helped brought taught shown changed opened")
"""After these, "it's" stands for "it has"."""
STATES = _words("excited thrilled looking trying working planning hoping feeling thinking researching still")
"""These open a clause whose "I am" was left out."""
FEELINGS = _words("glad proud grateful thankful stoked lucky sorry")
"""These open a clause whose "I am" was left out, whatever follows them."""
OF_THE_MIND = _words("feel know think like want mind remember understand")
"""After an opening "don't", these show that the subject is "I", and that the clause is not advice."""
OWN_VOICE = {"are": "am", "were": "was", "you": "I", "your": "my", "yours": "mine", "yourself": "myself", "any": "some"}
"""A question's words as the one who is asked would say them."""
AFTER_A_COMMAND = DETERMINERS | _words("me us you it them out up not sure s")
AFTER_A_VERB = (STOP_WORDS | _words("back away home together")) - AUXILIARIES - _words("by i you we")
"""After one of these, a past form that opens a clause is a verb whose "I" was left out."""

POSSESSIVES = _words("my our your his her their its")
DEFINITE = _words("the this these that those my our your")
POINTING = _words("this these that those")
THEY = _words("they them their")
SUBJECTS = _words("i we you they")
OBJECTS = _words("me us you him them it")
ONE_EACH = _words("lives hearts minds souls bodies")
"""After "our", these speak of people in general."""
PLURALS = _words("people children folks")
GROUPS = _words("family fam team children crew band")
"""Singular in form, but called "they"."""
TIME_WORDS = _words("""
    ago day days evening last lately month months morning next night today tomorrow tonight week weekend weeks year
    years yesterday
""") | frozenset(WEEKDAYS)
NOT_TOPICS = EMPTY_WORDS | _words("bunch chance couple help one others part photo pic picture point sense ton while")
"""Nouns that a later "it" is seldom about."""
AMOUNTS = _words("work effort energy money love")
"""In "I put a lot of work into it", these are not what "it" is."""
VAGUE = _words("thing things stuff something nothing anything")
NOT_FIRST_NAMES = _words("the user speaker person guest player team")
ADDRESSING = {"you": "I", "your": "my", "yours": "mine", "my": "your", "i": "you", "me": "you"}
"""Swaps the pronouns in someone else's words to the listener's point of view."""
MANY_OF = GROUPS | _words(
    "aunt child classmate colleague cousin coworker friend kid neighbor neighbour parent sibling teacher uncle"
)
"""Relations of which one has so many that "my friend" is not the friend who was named before."""
BETWEEN_SPEAKERS = _words("both last talked spoke chatted")
"""After "we", these show that it is the speaker and the listener."""
