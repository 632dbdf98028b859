"""Topics about the user: a profile, which stays, and states and preferences, which change."""

from memcore.lab.generating.english import names, things
from memcore.lab.generating.english.topic import Topic

SURNAME = Topic(
    clause="{users} surname is {value}",
    values=names.SURNAMES,
    tell=("I'm {user}, and my surname is {value}.", "My name is {user} {value}.", "I'm {user} {value}."),
    ask=("What is {users} surname?", "What is {users} family name?"),
    replies=("Good to meet you, {user}.", "It's a pleasure, {user}."),
    unsaid=(
        "What is {users} middle name?",
        "What is {users} blood type?",
        "What is {users} shoe size?",
        "What salary does {user} earn?",
        "Which bank does {user} use?",
        "Who is {users} dentist?",
        "What is {users} postcode?",
        "Which newspaper does {user} read?",
    ),
)
BIRTHPLACE = Topic(
    clause="{users} birthplace is {value}",
    values=names.CITIES,
    tell=("I was born in {value}.", "{value} is where I was born.", "My birth certificate says I was born in {value}."),
    ask=("Where was {user} born?", "In which city was {user} born?"),
    replies=("So it all began in {value}.", "{value} is a fine place to start out."),
    apply=("A form asks for the city where {users} life began. What should go in the box?",),
)
DEGREE = Topic(
    clause="{user} studied {value} at university",
    values=things.DEGREES,
    tell=("My degree is in {value}.", "I studied {value} at university.", "At university my subject was {value}."),
    remarks=("It feels like a long time ago.", "Don't test me on it."),
    ask=("What did {user} study at university?", "What subject is {users} degree in?"),
    replies=("A grounding in {value} is useful in surprising places.", "That's a demanding subject."),
    apply=("A school wants graduates to give a talk on their own subject. What could {user} speak about?",),
)
ALLERGY = Topic(
    clause="{users} only food allergy is to {value}",
    values=things.ALLERGENS,
    tell=(
        "I'm allergic to {value}, and to no other food.",
        "The one food I'm allergic to is {value}.",
        "I have just one food allergy, which is to {value}.",
    ),
    remarks=("Bear that in mind with recipes.", "It's a nuisance in restaurants."),
    ask=("Which food is {user} allergic to?",),
    replies=("I'll keep {value} out of anything I suggest.", "That's important, so thank you for telling me."),
    apply=(
        "A friend is cooking for {user}. Which ingredient must stay out of the meal?",
        "What should {user} look for on a food label before buying?",
    ),
)
HOME = Topic(
    clause="{user} live{s} in {value}",
    values=names.TOWNS,
    tell=("I live in {value}.", "Home for me is {value}.", "I'm based in {value}, in case that ever matters."),
    change=(
        "I've moved from {old} to {value}.",
        "The move is done, and I live in {value} now.",
        "I've handed back the keys in {old} and settled in {value}.",
        "I'm writing this from my new home in {value}.",
    ),
    lasts=900,
    ask=("Where does {user} live?", "In which town does {user} live?"),
    replies=("I hope {value} treats you well.", "{value} it is. That helps with local suggestions."),
    apply=("{user} wants to join the nearest public library. In which town will that be?",),
)
EMPLOYER = Topic(
    clause="{user} work{s} for {value}",
    values=names.FIRMS,
    tell=("I work for {value}.", "My employer is {value}.", "I'm on the staff at {value}."),
    change=(
        "I've left {old} and joined {value}.",
        "I have a new employer: {value}.",
        "My time at {old} is over, and I'm with {value} now.",
        "I've changed companies and started at {value}.",
    ),
    lasts=900,
    ask=("Which company does {user} work for?", "Who is {users} employer?"),
    replies=("I hope they value you at {value}.", "Got it: {value}. I hope the people are good to work with."),
    apply=("A landlord asks {user} for a reference from work. Which company should write it?",),
)
JOB = Topic(
    clause="{user} work{s} as {value}",
    values=things.OFFICE_JOBS,
    tell=("I'm {value}.", "I earn my living as {value}.", "By day I work as {value}."),
    change=(
        "I've stopped being {old} and become {value}.",
        "My role has changed, and I'm {value} now.",
        "After my spell as {old}, I've started work as {value}.",
    ),
    lasts=900,
    ask=("What does {user} do for a living?", "What is {users} job?"),
    replies=("Being {value} must keep you busy.", "That sounds like work that takes a clear head."),
)
CAR = Topic(
    clause="{user} drive{s} {value}",
    values=things.CARS,
    tell=("I drive {value}.", "My car is {value}.", "I get around in {value}."),
    change=("I've traded my car in for {value}.", "The old car has gone, and I drive {value} now."),
    remarks=("It does the job.", "Nothing fancy."),
    lasts=1200,
    ask=("What make of car does {user} drive?",),
    replies=("May it start every morning.", "Look after it, and it should last."),
    apply=("{user} is ordering wiper blades. What make of car must they fit?",),
)
LANGUAGE = Topic(
    clause="{user} {is} learning {value}",
    values=things.LANGUAGES,
    tell=("I'm learning {value}.", "The language I'm studying is {value}.", "I take lessons in {value}."),
    change=(
        "I've given up {old} and started learning {value}.",
        "I've switched my language lessons from {old} to {value}.",
        "No more {old} for me: I'm studying {value} instead.",
    ),
    remarks=("Progress is slow.", "Wish me luck with the grammar."),
    lasts=700,
    ask=("Which language is {user} learning?", "Which language is {user} studying?"),
    replies=("Ten minutes of {value} a day goes a long way.", "Listening helps, even before you follow it all."),
    apply=("A friend wants to buy {user} a dictionary to help with lessons. For which language?",),
)
SPORT = Topic(
    clause="{users} main exercise is {value}",
    values=things.SPORTS,
    tell=("My main exercise is {value}.", "I keep fit mostly through {value}.", "For exercise, I rely on {value}."),
    change=(
        "I've dropped {old}, and {value} is how I keep fit now.",
        "I've swapped {old} for {value} as my main exercise.",
        "These days my exercise is {value} rather than {old}.",
    ),
    remarks=("It clears my head.", "Some weeks go better than others."),
    lasts=600,
    ask=("What is {users} main form of exercise?", "How does {user} keep fit?"),
    replies=("The best exercise is the kind you keep doing.", "Warm up properly, and {value} will do you good."),
    apply=("{user} has won a voucher for sports coaching. Which activity would it be most useful for?",),
)
DRINK = Topic(
    clause="{users} favourite drink is {value}",
    values=things.DRINKS,
    tell=("My favourite drink is {value}.", "Of all drinks, I like {value} best.", "No drink beats {value} for me."),
    change=(
        "I've gone off {old}, and my favourite drink is {value} now.",
        "{value} has replaced {old} as my favourite drink.",
        "I have a new favourite drink, and it's {value}.",
    ),
    remarks=("It's a small pleasure.", "I could do with some right now."),
    lasts=600,
    ask=("What is {users} favourite drink?", "What does {user} most like to drink?"),
    replies=("There's a lot to be said for {value}.", "Good choice. I'll remember the {value}."),
    apply=("{user} is coming round, and the host wants to have the ideal drink ready. What should it be?",),
)
CUISINE = Topic(
    clause="{users} favourite cuisine is {value}",
    values=things.CUISINES,
    tell=("My favourite cuisine is {value}.", "I love {value} food more than any other."),
    change=(
        "{value} food has overtaken {old} as my favourite.",
        "I used to put {old} cooking first, but now it's {value}.",
    ),
    remarks=("Just typing that makes me hungry.",),
    lasts=700,
    ask=("What is {users} favourite cuisine?", "Which cuisine does {user} like best?"),
    replies=("{value} cooking has a lot to explore.", "I'll think of {value} dishes first, then."),
    apply=("Colleagues are booking a meal to please {user}. What kind of restaurant should they choose?",),
)
MUSIC = Topic(
    clause="{users} favourite kind of music is {value}",
    values=things.MUSIC,
    tell=("My favourite kind of music is {value}.", "When it comes to music, I love {value} most."),
    change=(
        "I've tired of {old}, and {value} is my favourite music now.",
        "My taste in music has shifted from {old} to {value}.",
    ),
    remarks=("The louder the better.", "Don't judge me."),
    lasts=700,
    ask=("What kind of music does {user} like best?", "What is {users} favourite kind of music?"),
    replies=("There's plenty of good {value} to dig into.", "The right music can rescue a whole day."),
    apply=("Someone is making {user} a playlist for a long journey. What kind of music should fill it?",),
)

INTRODUCTION = (SURNAME, HOME, EMPLOYER, JOB, ALLERGY)
"""What the user says in the first session."""
PROFILE = (SURNAME, BIRTHPLACE, DEGREE, ALLERGY)
STATES = (HOME, EMPLOYER, JOB, CAR, LANGUAGE, SPORT)
PREFERENCES = (DRINK, CUISINE, MUSIC)
TURNING_POINTS = ((HOME,), (EMPLOYER,), (EMPLOYER, JOB), (HOME, EMPLOYER), (JOB,))
"""Each chapter opens with one of these sets of changes. These topics change at no other time."""
