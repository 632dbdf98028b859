"""Topics about the people whom the user knows."""

from memcore.lab.generating.english import names, things
from memcore.lab.generating.english.topic import Topic

_UNSAID = (
    "What is the middle name of {value}?",
    "What is {value}'s phone number?",
    "How tall is {value}?",
    "Which football team does {value} support?",
    "What colour are {value}'s eyes?",
    "Which newspaper does {value} read?",
)

RELATIVE = Topic(
    clause="{users} {thing} is {value}",
    tell=(
        "My {thing} is called {value}.",
        "You'll hear me mention {value}, who is my {thing}.",
        "I've been catching up with my {thing}, {value}.",
        "I had a long call with {value}, my {thing}.",
    ),
    remarks=("We get on well.", "We can talk for hours."),
    ask=("What is the name of {users} {thing}?", "Who is {users} {thing}?"),
    replies=("I'll remember who {value} is.", "It's good to have someone like {value} around."),
    unsaid=_UNSAID,
    describes="{users} {thing}",
)
MEETING = Topic(
    clause="{user} met {value} at {thing}",
    things=names.GATHERINGS,
    tell=(
        "{when} I met someone called {value} at {thing}.",
        "I made a new friend at {thing} {when}: {value}.",
        "At {thing} {when} I was introduced to {value}.",
        "I went to {thing} {when} and met {value} for the first time.",
    ),
    remarks=("We hit it off.", "We've promised to keep in touch.", "The time flew by."),
    ask=("Whom did {user} meet at {thing}?", "Who was the new acquaintance that {user} made at {thing}?"),
    ask_when=("When did {user} first meet {value}?",),
    replies=("It's always good to meet someone new.", "I hope you see more of {value}.", "That was a lucky outing."),
    unsaid=_UNSAID,
    describes="the person whom {user} met at {thing}",
)

# In these questions {who} may be a long description, so it is never possessive.
HOME = Topic(
    clause="{who} lives in {value}",
    values=names.TOWNS,
    tell=("{who} lives in {value}.", "I owe {who} a visit. {he} lives in {value}.", "Home for {who} is {value}."),
    change=(
        "{who} has moved from {old} to {value}.",
        "I heard from {who}. {he} has left {old} and lives in {value} now.",
        "{who} has a new home, in {value}.",
    ),
    remarks=("{he} seems happy there.", "I should go and see {him}."),
    lasts=1200,
    ask=("Where does {who} live?", "Which town is home to {who}?"),
    replies=("That gives you a reason to go to {value}.", "I hope {value} suits {him}.", "So {who} is in {value}."),
    apply=("{user} wants to surprise {who} at home. Which town should {user} travel to?",),
)
TRADE = Topic(
    clause="{who} works as {value}",
    values=things.TRADES,
    tell=("{who} is {value}.", "{who} earns a living as {value}.", "I asked {who} about work. {he} is {value}."),
    change=(
        "{who} has changed careers and is now {value}.",
        "{who} is no longer {old}. {he} has retrained as {value}.",
        "News from {who}: {he} has given up being {old} to become {value}.",
    ),
    remarks=("It suits {him}.", "{he} has plenty of stories about it."),
    lasts=2000,
    ask=("What does {who} do for a living?", "What job does {who} have?"),
    replies=("It's handy to know {value}.", "That takes real skill.", "I hope {he} finds the work rewarding."),
)
HOBBY = Topic(
    clause="{who}'s main hobby is {value}",
    values=things.HOBBIES,
    tell=(
        "{who}'s main hobby is {value}.",
        "{who} spends every spare hour on {value}.",
        "I got {who} talking about {his} great hobby, which is {value}.",
    ),
    change=(
        "{who} has dropped {old} and taken up {value}.",
        "{who} has lost interest in {old}. {his} hobby now is {value}.",
        "With {who} it used to be {old}, but these days it's all {value}.",
    ),
    remarks=("{he} could talk about it all day.", "I admire the dedication."),
    lasts=700,
    ask=("What is the main hobby of {who}?", "Which hobby takes up the spare time of {who}?"),
    replies=("There's more to {value} than most people think.", "It's good to have something so absorbing."),
    apply=("{user} wants to give {who} a book for {his} spare time. What should it be about?",),
)
CAR = Topic(
    clause="{who} drives {value}",
    values=things.CARS,
    tell=("{who} drives {value}.", "{who} gave me a lift. {his} car is {value}.", "{who}'s car is {value}."),
    change=("{who} has traded {his} car in for {value}.", "{who} used to drive {old}, but has {value} now."),
    remarks=("{he} keeps it spotless.", "{he} is very attached to it."),
    lasts=1200,
    ask=("What make of car does {who} drive?",),
    replies=("I hope it serves {him} well.", "A friend with a car is a useful friend."),
    apply=("{who} is collecting {user} from the station. What make of car should {user} look out for?",),
)
DOG = Topic(
    clause="{who}'s dog is called {value}",
    values=names.PETS,
    tell=("{who} has a dog called {value}.", "I've been looking after {value}, {who}'s dog."),
    remarks=("That animal is thoroughly spoilt.", "I've seen a great many photos."),
    ask=("What is the name of the dog that belongs to {who}?",),
    replies=("{value} is an excellent name for a dog.", "Give {value} a pat from me."),
    apply=("{user} is having a collar tag engraved as a present for {who}. Which name should go on it?",),
)
BIRTHDAY = Topic(
    clause="{who}'s birthday is {value}",
    values=things.BIRTHDAYS,
    tell=("{who}'s birthday is {value}.", "Help me remember that {who} has {his} birthday on {value}."),
    remarks=("I'm hopeless with dates.", "It's going in the diary."),
    ask=("When is the birthday of {who}?", "On which day does {who} have a birthday?"),
    replies=("{value}: I've made a note.", "A card that arrives on time is always appreciated."),
    apply=("{user} is posting a birthday card to {who}. By which day must it arrive?",),
)
INSTRUMENT = Topic(
    clause="{who} plays {value}",
    values=things.INSTRUMENTS,
    tell=("{who} plays {value}.", "It turns out that {who} is musical. {his} instrument is {value}."),
    remarks=("{he} is modest about it.", "I'd love to hear {him} play."),
    ask=("Which instrument does {who} play?",),
    replies=("It takes patience to learn {value}.", "I hope {his} neighbours enjoy it too."),
    apply=("{user} is buying sheet music for {who}. Which instrument should it be written for?",),
)
FLOWERS = Topic(
    clause="{who}'s favourite flowers are {value}",
    values=things.FLOWERS,
    tell=("{who}'s favourite flowers are {value}.", "{who} told me that {he} loves {value} above all other flowers."),
    remarks=("That could come in useful.",),
    ask=("Which flowers does {who} like best?",),
    replies=("That makes presents easier.", "It's hard to go wrong with {value}."),
    apply=("{user} is at the florist's, and wants to cheer {who} up. What should {user} ask for?",),
)

ATTRIBUTES = (HOME, TRADE, HOBBY, CAR, DOG, BIRTHDAY, INSTRUMENT, FLOWERS)
