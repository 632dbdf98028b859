"""Patterns for what people say. They are matched against one clause, whose length is bounded."""

import re

from memcore.language.english.vocabulary import MANY_OF, RELATIONS


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


LEAD_IN = _any_case(r"""
    (?: (?: hey | hi | bye | goodbye | hello | wow | woah | whoa | oh | ah | aw+ | ugh | oops | haha | oof | lol | hmm+
          | yeah | yea | yep | yup | yes | nah | phew | woo+hoo+ | yay | omg | btw | fyi | and | but | plus
          | anyways? | by\ the\ way | guess\ what )
        (?: \s*[,!:–—-]\s* | \s+ )
      | (?: no | nope | well | so | also | ok | okay | sure | right | good | great | thanks | thank\ you | sorry
          | honestly | actually | absolutely | definitely | exactly | indeed | totally | of\ course | for\ sure
          | overall | specifically | basically | besides | however | additionally | you\ know | to\ be\ honest
          | personally | luckily | thankfully | ultimately | as\ for\ me
          | (?:as|like)\ I\ (?:said|mentioned) (?:\ before|\ earlier)? | (?:big|good|great|bad)\ news
          | correction | typo | my\ mistake | scratch\ that | wait | on\ (?:a\ different|another|that)\ note
          | (?:quick\ )? update | in\ other\ news | speaking\ of\ which | in\ fact | first\ of\ all )
        \s*[,!:–—-]\s*
      | (?: so | actually | also ) \s+ (?= (?:I|we|my|our|you|im|the)\b )
      | (?: I['’]m\ )? not\ sure\ if\ I\ (?: mentioned | said | told\ you ) (?: \ it | \ this )? ,?\ but \s+
      | (?: thanks | thank\ you ) \ for \ [^,]{1,40}? (?: ,\s* | [.!]*$ )
      | I\ (?: should | forgot\ to ) \ (?: mention | say | add ) (?: \ that )? [,:]? \s+ (?= (?:I|we|my)\b )
      | (?: thanks | congrats ) \s+
      | (?: please\ )? (?: remember | remind\ me | (?: make\ a\ )? note | (?: keep | bear )\ in\ mind
                         | do(?:n['’]t|\ not)\ forget ) \ that \s+
      | I\ meant (?:\ to\ say)? (?:\ that)? [,:]? \s+ (?= (?:I|we|my)\b )
    )
""")
"""One word or phrase that opens a clause and adds nothing to it."""

TAG_QUESTION = _any_case(r",\s* (?: right | you\ know | ya\ know | huh | eh | remember ) \s* \?+ $")
SIGN_OFF = _any_case(r"[,-]\s* (?: take\ a\ look | check\ it\ out | haha | lol | please ) \W* $")
QUESTION_OPENING = _any_case(r"""
    (?: (?: what | where | when | who | why | how | which ) \s+ )?
    (?: and \s+ )? (?: do | does | did | are | is | can | could | would | will | should ) \s+ (?: you | I | we ) \b
""")
WH_QUESTION = _any_case(r"(?: what | where | when | who | which | how ) \b")
YES_NO_QUESTION = _any_case(r"""
    (?: (?P<auxiliary> are | were | do | did | have ) \s+ )? you \b \s* (?P<rest> .+? )
    (?: ,\s* (?: right | correct | yes | is\ that\ (?:right|correct) ) )? \s* \?+ $
""")
YES = _any_case(r"""
    (?: (?: yes | yeah | yep | yup | correct | exactly | indeed | right | that(?:['’]s|\ is)\ (?:right|correct|true)
          | I\ (?:am|do|did|have|was) ) [\s,.!]* )+
    (?P<detail> (?<= [\s,] ) (?: since | for | at | in | on | with | every | twice | once ) \s [^,.!?]{1,30} )? [.!]* $
""")
AMENDMENT = _any_case(r"""
    (?: I\ meant | make\ that | that\ should\ (?:be|have\ been) | (?: it['’]?s | it\ (?:is|was) ) (?= .* \b not \b ) )
    \s+ (?P<new> [\w'’-]+ (?: \s [\w'’-]+ ){0,2}? ) (?: ,?\s+ not \s+ (?P<old> [\w\s'’-]+ ) )? [.!]* $
""")
"""A correction that gives only the word to put in."""
AMENDMENT_OF = _any_case(r"""
    I\ (?: said | wrote | typed | put ) \s+ (?P<old> [\w'’-]+ ) [\w\s]{0,20}? [,.]? \s+ (?: but\s+ )?
    (?: (?:it|that)\ should\ (?:be|have\ been) | (?:I\ )?meant ) \s+ (?P<new> [\w'’-]+ (?: \s [\w'’-]+ )? ) [.!]* $
""")
"""A correction that gives the wrong word first, and then the right one."""
NO = _any_case(r"""
    (?: (?: no | nope | not\ at\ all | I(?:['’]m|\ am)\ not | I\ (?:do|did|have|was)(?:n['’]t|\ not) ) [\s,.!]* )+ $
""")

CLAUSE_BREAK = re.compile(
    r"""
      (?: \s*; | \s+[-–] | \s*— ) \s* (?= (?i: (?:and\s+|but\s+)? (?:I|my|we|it|they|he|she|that|you) \b ) )
    | ,\s+ (?: and | but ) \s+ (?= (?:I|my|we) \b )
    | \s+ (?: and | but ) \s+ (?= I \b )
    """,
    re.VERBOSE,
)
WIDE_SCOPE = _any_case(r"""
    \b (?: if | unless | when | whenever | wish | hope | imagine | suppose | maybe | dream(?:t|ed) | said | says
         | told | think | thought | doubt ) \b
""")
"""Words that may govern the clauses after them, which must then stay together."""
JOINT = _any_case(r"(?: and | but | so | plus ) \s+")
NEW_SUBJECT = re.compile(r"(?<= )and I(?:['’]m| am)\b")
WHEREABOUTS = _any_case(r"(?: based | living | located ) \ in \b | working \ (?: at | for | as ) \b")
QUOTED_UNIT = re.compile(r'(?P<speaker>[^"]{1,60}) said "(?P<words>[^"]+)"')
_NAMED = r"[A-Z][\w&'’.-]*(?:\ [A-Z][\w&'’.-]*)*"
ROLE_AND_PLACE = re.compile(
    rf"""(?P<verb> is | works\ as ) \ (?P<role> an? (?: \ [\w-]+ ){{1,4}}? ) (?= \ (?: at | for | in | based ) \ )
         (?: \ (?P<at> (?: at | for ) \ (?: {_NAMED} | (?: an? | the ) (?: \ [\w-]+ ){{1,4}}? ) ) )?
         (?: \ (?P<town> (?: based\ )? in \ {_NAMED} (?: ,\ {_NAMED} )? ) )?""",
    re.VERBOSE,
)
LIST_OF_OBJECTS = re.compile(r"(?P<verb>\w+(?: (?:to|at|on|with))?) (?P<items>(?!to ).+ and .+)")

ATTACHMENT = _any_case(r"\[ (?P<kind> photo | image | picture | video ) :\s* (?P<caption> [^\]\n]{1,300} ) \]")
NAMES_ITS_KIND = _any_case(r"an?\s+ (?: photo\w* | image | picture | video ) \s+ of \s+")
CAPTION_VERB = _any_case(r"(?: (?! (?: that | which | who ) \b ) \w+ \s ){1,5} (?: is | are ) \b")

ANAPHOR = _any_case(r"""
      \b (?: it | its | they | them | their ) \b
    | (?<! \b like \s ) \b (?: this | these ) \b
      (?! \s+ (?: is | past | coming | days | morning | afternoon | evening | week\w* | month | year | time | \w+day
                | spring | summer | autumn | fall | winter ) \b
        | (?: \s+ \w+ ){1,2} \s+ (?: I | we | that | called ) \b )
    | (?<= \w \s ) (?<! \b out \s ) (?<! \b in \s ) (?<! \b get \s ) (?<! getting \s ) there \b
      (?! \s+ (?: is | are | was | were | has | have | will | would | can | might | for | to | and ) \b )
    | (?<= \b been \s ) one \b (?! \s+ of \b ) | (?<= \b the \s ) ones \b (?! \s+ (?: I | we | you | who ) \b )
    | (?<! \b of \s ) \b those (?= \s+ that \b )
    | ^ (?: maybe \s+ )? (?: that | this | those | which ) \s+ (?! is\ (?:my|a|an|the) \b )
        (?= (?: is | was | are | were | has | have | will | would | can | could | should | must | might
              | really | always | definitely | sounds | made | makes | means | helps? | helped | gives | gave ) \b )
    | (?<= \b do \s ) (?: so | that ) (?= \s+ (?: by | through | with ) \b )
    | \b (?: that | this ) (?= \s* $ | \s+ ones? \b | \s+ (?: happen | in\ mind ) \b )
""")
"""A word that may stand for something outside its clause."""
EMPTY_IT = _any_case(r"""
      \b it \s+ (?: is | was | has\ been | can\ be | would\ be | will\ be | feels | felt ) \s+
          (?: (?: (?! (?: an? | the | my | like | about | all | for | in | with ) \s ) \w+ \s+ ){1,3}?
            | (?: \w+ \s+ ){1,2} for \s+ (?: me | us ) \s+
            | (?: such \s+ )? an? \s+ (?: relief | pleasure | joy | honou?r | blessing | dream | challenge ) \s+ )
          (?: to | that | how | when | since
            | (?<! so\s ) (?<! ly\s ) (?<! very\s ) (?<! super\s ) (?<! is\s ) (?! during ) \w+ing )
          \s+ (?! and \b | to \b ) (?= \w )
    | \b (?: worth | ma[dk]es? | making ) \s+ it \b (?! \s+ (?: an? | with | in | from | for | happen ) \b )
    | \b it \s+ when \b | \b takes? \s+ it \s+ (?: easy | slow | one ) \b
    | \b it \s+ means \s+ (?: a\ lot | so\ much ) \s+ (?: to\ me \s+ )? (?: that | to ) \s+ (?! me \b )
    | ^ it \s+ (?: seems | sounds | looks | turns\ out | is\ time ) \b
""")
"""An "it" that stands for nothing, or for the rest of its own clause."""
PLAIN_PLACE = _any_case(r"""
    (?: (?: I | we ) \s+ (?: \w+ \s+ )?
        (?: love[ds]? | like[ds]? | enjoy(?:ed)? | hated? | made | painted | wrote
          | bought | got | found | finished ) \s+ )?
""")
"""What comes before an "it" that is surely a thing. In "I did it" or "give it a go", it is not."""
HE_OR_SHE = re.compile(r"\b(?:s?he|him|his|her)\b")
BEFORE_A_NOUN = _any_case(r"\b (?: an? | the | my | our ) \s+ (?: (?! (?: as | of | is | was ) \b ) \w+ \s+ )? $")
"""In "a coal mine", "mine" is a noun and not a pronoun."""
BEFORE_A_PERSON = _any_case(r"""
    \b (?: (?: hear\w* | news | call | letter | message | e-?mail | text | gift | visit )\ (?:back\ )? from
         | (?: speak\w* | spoke\w* | talk\w* | chat\w* | wrote | written | introduced | married | engaged )\ to ) \ $
""")
"""As in "a letter from Pedro". After any other "from" or "to", a name is more likely a place's."""
OPENS_WITH_HE = _any_case(r"(?: he | she | his | her ) \b")
_RELATION = "|".join(sorted(RELATIONS))
_KIN = "|".join(sorted(RELATIONS - MANY_OF))
RELATIVE = re.compile(rf"\b(?:[Mm]y|[Oo]ur) (?:\w+ )?(?P<relation>{_RELATION})(?P<plural>s)?\b")
NAMED_RELATIVE = re.compile(
    rf"(?P<role>\b[A-Z]\w+'s (?:{_KIN})),? (?:is (?:called|named) )?(?P<name>[A-Z]\w+(?: [A-Z]\w+)?)\b(?!'s)"
)
"""In the third person: "Noor's sister Dalia", "Noor's dog is called Pickle"."""
RELATIVE_AFTER_NAME = re.compile(
    rf"(?P<name>\b[A-Z]\w+(?: [A-Z]\w+)?), (?:who is )?"
    rf"(?P<owner>their|[A-Z]\w+'s) (?P<kin>(?:[a-z]+ )?(?:{_KIN}))\b(?!'s)"
)
"""The other way round: "Dalia, their younger sister"."""
REMEMBER_THAT = _any_case(r"""
    (?: (?:can|could|will|would)\ you\ (?:mind\ )? )? (?:please\ )?
    (?: remember\w* | remind\ me | (?: mak\w+\ a\ )? not(?:e|ing) | (?: keep | bear )\w*\ in\ mind )
    (?: \ for (?: \ \w+ ){1,2} )? \ that \ (?= I\b | my\b | we\b | (?-i: [A-Z] ) )
""")
HANDS_OVER_TEXT = _any_case(r"""
      ["“] [^"”]{30} | ^\s* > | \n \s* \n | : \s* \n | \b (?: dear | regards | sincerely | fwd | forwarded ) \b
    | \b (?: this | these | from | wrote | writes | says? | said | sent | reads | draft | text\w* | e?mail | message )
      \b [^.!?]{0,40} :
""")
ASKS_FOR_TEXT = _any_case(
    r"\b (?: paste | send | share | show | drop | go\ ahead | see\ it | sa(?:y|id) | wr[io]te ) \b"
)
"""Text counts as pasted only if the tagger says so, and there is a request or one of these two patterns matches."""
SETS_UP_PRETENCE = _any_case(r"""
    ^ \* | \b (?: pretend | imagine | suppose \b | assume | hypothetical | role.?play | act\ (?: as | like )
                | (?: in | my | as\ an? ) \ (?: \S+\ )? character \b | persona \b | scenario | fiction | mock
                | rehears | practi[cs]e | let['’]?s\ (?: say | play | do | try ) | say\ I \b | what\ if
                | play(?:ing)?\ (?: an? | the\ part ) \b
                | (?: you\ are | you['’]?re | you\ be | ur ) \ (?: an? | the | my ) \b )
""")
"""Words are taken as role-play only if one of these was said lately, and the tagger agrees."""
CALL_ME = re.compile(r"(?i:(?:please |you can )?call me) [A-Z]")
OPENS_WITH_I = _any_case(r"(?: I | my | we | our ) \b")
ROLE_IS_CALLED = re.compile(r"[Mm]y (?P<role>[a-z]+(?: [a-z]+)?) is (?:called|named) (?P<name>[A-Z]\w+)")
EMOJI_AS_OBJECT = _any_case(
    r"^I\ (?:really\ )? (?: love | like | hate | prefer | eat | drink | play )\ [\u2600-\U0001faff]"
)
I_AM = re.compile(r"I am (?P<name>[A-Z]\w+(?: [A-Z]\w+)?)(?:, (?P<more>(?:an?|the|\d+) .+))?")
SHOWING = _any_case(r"""
    (?: here\ (?:is|are) | check\ out | (?:take\ a\ )? look\ at ) \s+ (?= (?:an?|the|my|our|one|some|another|this)\s )
""")
URGING = _any_case(r"""
    (?: let['’]s | let\ (?:us|me) | look\ (?:at\ )? how | check\ (?:this|that|it)
      | check\ out\ (?! (?:an?|the|my|our|this) \s ) \w+ ) \b
""")
ALL_OF_US = _any_case(r"\b (?: all\ of \s+ )? (us) (?: \s+ all )? \b")
SOME_PEOPLE = _any_case(r"\b (?: others | people | everyone | someone | anyone ) \b")

CORRECTION = _any_case(r"""
    \b (?: typo | I\ meant (?! \ to\ (?!say|write|type) )
         | make\ that | that\ should\ be | correction | my\ mistake | scratch\ that
         | I\ misspoke | I\ was\ wrong | I\ got\ (?:that|it)\ wrong
         | (?:sorry|oops|wait|no) ,\s* (?: actually | it['’]s | not ) ) \b
    | ^ \W* (?: sorry | oops | actually ) \s* [,.!]
""")
ENDED = _any_case(r"""
    \b (?: no\ longer | any\s?more | stopped | quit | gave\ up | given\ up | left | sold | used\ to ) \b
""")
UNREAL = _any_case(r"""
    \b (?: if | might | (?-i: may | will ) | would | could
         | going\ to | plans? | planning | hopes? | hoping | wants?
         | wish(?:es)? | considering | thinking\ (?:of|about) | dreams? ) \b
""")
"""Marks a wish, a plan or a doubt."""
MARKS_A_DIFFERENCE = _any_case(r"""
    \d | \b (?: not | no | never | cannot | now | instead | also | stopped | quit | anymore | changed | switched ) \b
""")
LASTING = _any_case(r"""
    \b (?: allerg\w+ | intoleran\w+ | anaphyla\w+ | epipen | diagnos(?:ed|is) | diabet\w+ | asthma\w* | epilep\w+
    | c(?:o)?eliac | chronic | disabilit\w+ | disabled | wheelchair | pacemaker | medications? | prescri\w+
    | blood\s+(?:type|group) | pregnant | deaf | (?:colou?r-?\s?)?blind | born | birthday | pronouns | died
    | passed\s+away | (?:is|are)\s+(?:called|named) | halal | kosher | (?:never|not)\s+(?:eats?|drinks?)
    | cannot\s+(?:eat|drink|take) | cancer | tumou?r | stroke | heart\s+(?:attack|failure) | condition | disease
    | disorder | syndrome | transplant | insulin | inhaler | dialysis | \d+\s?mg | vegan | vegetarian
    | \w{3,} (?: a?emia | itis | statin | farin | pril | olol | oxetine | traline | formin ) ) \b
""")
