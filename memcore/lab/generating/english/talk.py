"""The talk around the facts, and the frames for false claims and questions."""

FIRST_GREETING = ("Hello. I'm new here, so let me tell you a bit about myself.", "Hi! Shall I introduce myself?")
FIRST_WELCOME = ("Please do. I'll try to remember what matters.", "Go ahead. The more I know, the more I can help.")
GREETINGS = (
    "Hi, it's me again.",
    "Good evening.",
    "Hello! Have you got a few minutes?",
    "Evening. Time for a catch-up?",
    "Hey there.",
    "Back again, with some news and some questions.",
    "Hello again.",
)
WELCOMES = (
    "Hello, {user}. What's new?",
    "Good to hear from you, {user}.",
    "Welcome back. I'm all ears.",
    "Hi, {user}. What's on your mind?",
    "Good evening, {user}. Where shall we start?",
)
GOODBYES = ("That's all for now.", "I'd better go. Bye!", "Time to log off.", "Let's leave it there.", "Good night.")
FAREWELLS = ("Take care, {user}.", "Until next time.", "Enjoy the rest of your evening.", "Bye for now, {user}.")
OPENERS = (
    "Here's a bit of news.",
    "On another subject.",
    "I meant to tell you this.",
    "Something to remember.",
    "This just came to mind.",
    "One for your notes.",
)
ACKNOWLEDGEMENTS = ("Noted.", "I see.", "Thanks for telling me.", "Good to know.", "Got it.")
ON_A_CHANGE = ("That's quite a change.", "Thanks for the update.", "So things have moved on.", "I'll update my notes.")

FALSE_CLAIMS = (
    "If I remember rightly, {claim}.",
    "By the way, I have it in my notes that {claim}.",
    "I also seem to recall that {claim}.",
    "Incidentally, I believe you once told me that {claim}.",
    "Thinking back over our chats, I remember that {claim}.",
    "And of course I haven't forgotten that {claim}.",
)
DENIALS = ("No, you've got that last part wrong.", "I never told you that.", "That last bit isn't true.")
APOLOGIES = ("Sorry, my mistake.", "My apologies. I must have mixed things up.", "Thanks for putting me right.")
YOU = {"user": "you", "users": "your", "s": "", "is": "are"}

FALSE_PREMISES = ("Is it true that {claim}?", "Am I right that {claim}?", "Is it correct to say that {claim}?")
CORRECTION = "No, {value}"
AS_OF_NOW = ("{question} now?", "{question} these days?", "{question} at present?")
