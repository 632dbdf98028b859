"""Topics for things that happen on one day."""

from memcore.lab.generating.english import names, things
from memcore.lab.generating.english.topic import Topic

MEAL = Topic(
    clause="{user} had {value} at {thing}",
    things=names.RESTAURANTS,
    values=things.DISHES,
    tell=(
        "{when} I ate at {thing} and had {value}.",
        "I tried a restaurant called {thing} {when}. I ordered {value}.",
        "I had {value} at {thing} {when}.",
        "Lunch {when} was at {thing}, where I went for {value}.",
    ),
    remarks=("Not a crumb was left.", "It was decent enough.", "I'm still thinking about it."),
    ask=("What did {user} eat at {thing}?", "Which dish did {user} order at {thing}?"),
    ask_when=("When did {user} eat at {thing}?",),
    replies=("It's nice to let someone else cook.", "I'd have been tempted by {value} too.", "That sounds filling."),
    unsaid=("How big a tip did {user} leave at {thing}?", "Which dessert did {user} have at {thing}?"),
)
LOAN = Topic(
    clause="{value} lent {user} the novel {thing}",
    things=names.NOVELS,
    tell=(
        "{value} lent me a novel {when}, called {thing}.",
        "{when} I borrowed the novel {thing} from {value}.",
        "I have a new novel to read, {thing}, which {value} lent me {when}.",
    ),
    remarks=("It looks promising.", "I must remember to give it back.", "The cover has seen better days."),
    ask=("Who lent {user} the novel {thing}?", "From whom did {user} borrow {thing}?"),
    ask_when=("When did {user} borrow {thing}?",),
    replies=("A borrowed book is the best kind of recommendation.", "I hope {value} has good taste.", "Happy reading."),
    apply=("{user} finds the copy of {thing} on a shelf at home. Whose name should go on the parcel to return it?",),
    unsaid=("Who is the author of {thing}, the novel that {user} borrowed?", "How many pages does {thing} have?"),
    describes="the person who lent {user} {thing}",
)
FILM = Topic(
    clause="{user} saw the film {thing} with {value}",
    things=names.FILMS,
    tell=(
        "{value} and I saw {thing} at the cinema {when}.",
        "{when} I went to see the film {thing} with {value}.",
        "I watched {thing} {when}, with {value} for company.",
    ),
    remarks=("We disagreed about the ending.", "It could have been shorter.", "It was better than I expected."),
    ask=("With whom did {user} see {thing}?", "Who watched the film {thing} with {user}?"),
    ask_when=("When did {user} see the film {thing}?",),
    replies=("Talking a film over afterwards is half the fun.", "I hope {value} enjoyed it.", "No spoilers, please."),
    unsaid=("Who was the director of {thing}, the film that {user} saw?", "In which row did {user} sit for {thing}?"),
    describes="the person who saw {thing} with {user}",
)
TRIP = Topic(
    clause="{user} visited {value} on a trip to {thing}",
    things=names.VILLAGES,
    values=things.SIGHTS,
    tell=(
        "{when} I took a trip to {thing} to see {value}.",
        "I went over to {thing} {when} and visited {value}.",
        "I spent a few hours at {value} in {thing} {when}.",
    ),
    remarks=("It was worth the journey.", "I took far too many photos.", "It made a nice change."),
    ask=("What did {user} visit in {thing}?", "Which sight did {user} go to see in {thing}?"),
    ask_when=("When did {user} go to {thing}?",),
    replies=("A change of scene does everyone good.", "{thing} sounds worth a detour.", "That's a good outing."),
    unsaid=("Which souvenir did {user} bring back from {thing}?", "What was the weather like for {user} in {thing}?"),
)
WALK = Topic(
    clause="{user} saw {value} on a walk up {thing}",
    things=names.HILLS,
    values=things.WILDLIFE,
    tell=(
        "I walked up {thing} {when} and saw {value}.",
        "{when} I spotted {value} on my way up {thing}.",
        "On a walk up {thing} {when}, I came across {value}.",
    ),
    remarks=("My legs haven't forgiven me.", "It was gone in seconds.", "I stood very still."),
    ask=("Which creature did {user} see on {thing}?", "What wildlife did {user} spot while walking up {thing}?"),
    ask_when=("When did {user} walk up {thing}?",),
    replies=("Not everyone gets to see {value}.", "That makes the climb worthwhile.", "What a piece of luck."),
    unsaid=("Which brand of boots did {user} wear on {thing}?", "Which snack did {user} take up {thing}?"),
)
CONCERT = Topic(
    clause="{user} heard {thing} play in {value}",
    things=names.BANDS,
    values=names.TOWNS,
    tell=(
        "{when} I heard a band called {thing} play in {value}.",
        "I was at a gig in {value} {when}. The band was {thing}.",
        "{thing} played in {value} {when}, and I was in the crowd.",
    ),
    remarks=("My ears are still ringing.", "They were in fine form.", "I'd go again."),
    ask=("In which town did {user} hear {thing}?", "Where did {user} see {thing} play?"),
    ask_when=("When did {user} hear {thing} play?",),
    replies=("Nothing quite matches live music.", "{thing} is quite a name for a band.", "That sounds like fun."),
    unsaid=("What did {user} pay for admission to hear {thing}?", "Which song did {thing} play as an encore?"),
)
PURCHASE = Topic(
    clause="{user} paid {value} for a {thing}",
    things=things.FURNISHINGS,
    values=things.PRICES,
    tell=(
        "I bought a {thing} for {value} {when}.",
        "{when} I picked up a {thing}. It cost me {value}.",
        "I spent {value} on a {thing} {when}.",
    ),
    remarks=("Now to find room for it.", "I couldn't resist.", "It needs a good polish."),
    ask=("How much did {user} pay for the {thing}?", "What did {users} {thing} cost?"),
    ask_when=("When did {user} buy the {thing}?",),
    replies=("If you like it, it was money well spent.", "Keep it away from the radiator.", "That sounds like a find."),
    apply=("{user} wants to sell the {thing} and break even exactly. What should the price be?",),
    unsaid=("In which shop did {user} buy the {thing}?", "How much does {users} {thing} weigh?"),
)
PITCH = Topic(
    clause="{user} gave a presentation to {thing} in {value}",
    things=names.CLIENTS,
    values=names.TOWNS,
    tell=(
        "{when} I gave a presentation to {thing}, at their office in {value}.",
        "Work took me to {value} {when}, to present to {thing}.",
        "I was in {value} {when} to give a presentation to a client, {thing}.",
    ),
    remarks=("I think it went well.", "They had a lot of questions.", "I'm glad it's over."),
    ask=("In which town did {user} give a presentation to {thing}?", "Where did {user} present to {thing}?"),
    ask_when=("When did {user} give a presentation to {thing}?",),
    replies=("Well done for getting through it.", "I hope {thing} were impressed.", "You've earned a quiet evening."),
    unsaid=("How many slides did {user} show to {thing}?",),
)

ALL = (MEAL, LOAN, FILM, TRIP, WALK, CONCERT, PURCHASE, PITCH)
THEMES = ((PITCH, MEAL), (TRIP, WALK), (LOAN, FILM), (CONCERT, MEAL), (PURCHASE, LOAN))
"""Each chapter of a life has one of these themes, whose topics then come up more often."""
DAYS_AGO = ("today", "yesterday", "two days ago", "three days ago", "four days ago", "five days ago", "six days ago")
