"""Things of which a person has one at a time, so that a new value ends the old one.

Each pattern reads a fact in the third person. `who` is its subject. `of`, where there is one, narrows
the attribute: an attitude *of* jazz.
"""

import re

_WHO = (
    r"^(?:(?:Now|These days|Nowadays),? )?(?P<who>[^\W\d_][\w'’.-]*(?: [A-Z][\w'’.-]*){0,2}(?:'s? \w+(?: [A-Z]\w+)?)?)"
)
_LATELY = (
    r"(?:(?:now|currently|still|just|recently|finally|really|actually|absolutely|officially|has|is|was|been|got) )*"
)
_NAME = r"(?:the )?(?P<value>[a-z\d]{0,2}[A-Z][\w&'’-]*(?: [A-Z][\w&'’-]*)*)"
_PHRASE = r"(?P<value>[^,;]+?)(?: now| these days| anymore| any more)?(?: (?:at|in|since|on|because) |[,;]|\.?$)"

_POST = r"(?:job|role|position)(?: as [^,;]+?)?"
_IS = r"(?:is|has (?:risen|fallen|increased|dropped|changed) to)"
_LIKES = "loves|likes|enjoys|adores|a fan of"
_DISLIKES = "hates|dislikes|detests|cannot stand|(?:does not|no longer) (?:like|love|enjoy)s?"
_POSSESSIONS = (
    r"favou?rite \w+|name|age|address|phone number|email(?: address)?|birthday|job title|salary|"
    r"(?:monthly|annual) (?:income|salary)|rent|manager|boss|landlord|major"
)

ATTRIBUTES = [
    (name, re.compile(_WHO + pattern))
    for name, pattern in [
        (
            "employer",
            rf" {_LATELY}(?:works|(?:started |began )?working|employed)(?: as [^,;]+?)? (?:at|for|by) {_NAME}",
        ),
        (
            "employer",
            rf" {_LATELY}(?:started|got|took|began|accepted) (?:a|their) (?:new )?{_POST} (?:at|with) {_NAME}",
        ),
        ("employer", rf" {_LATELY}(?:switched|changed|moved) (?:jobs|employers|companies) to {_NAME}"),
        ("employer", rf" {_LATELY}(?:joined|started at) {_NAME} as "),
        (
            "home",
            rf"(?: and (?:others|their \w+))? {_LATELY}"
            rf"(?:lives? in|living in|based in|settled in|(?:moved|relocated)(?: from \w+)? to) {_NAME}",
        ),
        ("job", rf" {_LATELY}(?:works|working) as an? {_PHRASE}"),
        ("job", rf" {_LATELY}(?:works|working) (?:at|for) [A-Z][^,;]*? as an? {_PHRASE}"),
        ("job", rf" {_LATELY}promoted to (?:an? |the )?{_PHRASE}"),
        ("car", rf" {_LATELY}drives an? {_PHRASE}"),
        ("age", rf" {_LATELY}(?:turned )?(?P<value>\d+)(?: years old|\.?$)"),
        (
            "marital status",
            rf" {_LATELY}(?:got )?(?P<value>single|engaged|married|divorced|widowed)(?: now)?\.?$",
        ),
        ("diet", rf" {_LATELY}(?:went |gone )?(?:a )?(?P<value>vegan|vegetarian|pescatarian)\b(?! \w+s\b)"),
        (
            "",
            rf"'s? (?:new |current )?(?P<of>{_POSSESSIONS}) {_IS} (?:now )?{_PHRASE}",
        ),
        (
            "attitude to",
            rf" {_LATELY}(?:(?P<likes>{_LIKES})|(?P<dislikes>{_DISLIKES})) "
            r"(?P<of>[\w' -]{2,40}?)(?: now| these days| anymore| any more)?(?: because |[,;]|\.?$)",
        ),
    ]
]
