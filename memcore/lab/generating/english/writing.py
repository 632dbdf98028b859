"""Longer filler: small jobs of writing, composed from parts. All of it is plainly fiction or general advice."""

from typing import NamedTuple

from memcore.lab.generating.english.lists import Words, listed


class Job(NamedTuple):
    requests: Words
    replies: Words
    parts: dict[str, Words]


_STORY = Job(
    requests=("Give me an idea for a {genre}.", "Invent a plot for a {genre}.", "How could a {genre} begin?"),
    replies=(
        "Try this. In {setting}, {hero} {discovery}. The only one willing to help is {ally}, who {secret}. {ending}",
        "Picture {setting}. One morning, {hero} {discovery}, and turns to {ally}. But that ally {secret}. {ending}",
        "The main character is {hero}, who {discovery}. Set it in {setting}, and add {ally} who {secret}. {ending}",
    ),
    parts={
        "genre": listed("short story, radio play, mystery, bedtime story, comic strip, fairy tale, stage comedy"),
        "setting": listed("""a city built on stilts, a snowed-in hotel, a town where it never gets dark, a travelling
            circus, a station at the end of the line, a colony on the Moon, a valley about to be flooded, a palace with
            no doors, a becalmed ship, a market that opens once a century"""),
        "hero": listed("""a retired smuggler, a timid dragon, an apprentice mapmaker, a forgetful wizard, a bored
            princess, a robot butler, a disgraced knight, an honest pickpocket, a night watchman, a young inventor"""),
        "discovery": listed("""finds a key that fits every lock, receives a letter dated next year, wakes up with
            somebody else's shadow, inherits a locked trunk, notices that the clocks run backwards, is mistaken for a
            famous spy, hears knocking from inside a statue, wins a contest without entering it"""),
        "ally": listed("""a talking cat, an old rival, a fortune teller, a runaway heir, a very polite ghost, a ferry
            captain, a failed magician, a suspicious innkeeper"""),
        "secret": listed("""caused the trouble in the first place, cannot tell a lie after dark, is working for the
            other side, has seen it all happen before, is due to leave at dawn, wants too much in return"""),
        "ending": (
            "End it with a choice that costs something either way.",
            "Let the last scene repeat the first, with one thing changed.",
            "Keep the explanation back until the final page.",
            "Tell it backwards, and let the reader put it together.",
        ),
    },
)
_NOTICE = Job(
    requests=(
        "Write a sample notice saying that {place} is closed for {reason}.",
        "How would you word a sign to say that {place} is shut because of {reason}?",
    ),
    replies=(
        'Something like this: "Please note that {place} is closed {period} for {reason}. {regret}" {advice}',
        'Here is a draft: "Owing to {reason}, {place} will be shut {period}. {regret}" {advice}',
    ),
    parts={
        "place": listed("""the car park, the main hall, the east staircase, the reading room, the roof terrace, the
            side entrance, the canteen, the footbridge, the waiting room, the courtyard"""),
        "reason": listed("""repainting, urgent repairs, a deep clean, rewiring, a safety inspection, a private event,
            filming, building work"""),
        "period": listed("until further notice, for the rest of the week, until noon, over the weekend, all day"),
        "regret": ("We are sorry for the trouble.", "Thank you for your patience.", "Staff will be glad to help."),
        "advice": (
            "Put it at eye level, where people can still turn back.",
            "Large plain letters work better than capitals.",
            "Add a date, so that readers know it is current.",
        ),
    },
)
_GAME = Job(
    requests=("Describe {room} for a fantasy game.", "What might the players of an adventure game find in {room}?"),
    replies=(
        "As the players enter, they notice {sign}. In the middle stands {object}, guarded by {guard}. {trick}",
        "Start with {sign}, to put them on edge. Then reveal {object}, with {guard} asleep beside it. {trick}",
    ),
    parts={
        "room": listed("""a flooded crypt, a ruined throne room, an alchemist's cellar, a pirate's cabin, a giant's
            kitchen, an icy cavern, a forgotten armoury, a witch's attic, a buried temple"""),
        "sign": listed("""a smell of smoke, fresh claw marks, a faint humming, a trail of wet footprints, a sudden
            chill, a candle that is still burning, a warning scratched on the wall"""),
        "object": listed("""a cracked mirror, an iron cage, a dry fountain, a huge hourglass, a sealed urn, a table
            laid for twelve, a glowing anvil"""),
        "guard": listed("a clockwork spider, a stone hound, an elderly troll, a sulky goblin, a two-headed serpent"),
        "trick": (
            "A riddle will get them further than a fight.",
            "The real treasure is under the floor.",
            "Whatever they take, the way out changes behind them.",
            "Give them one clue too few, and see what they invent.",
        ),
    },
)
_PLAN = Job(
    requests=("In general, what is a good way to {task}?", "How should someone {task}?"),
    replies=("{start} {middle} {end}", "There are three things that help. {start} {middle} {end}"),
    parts={
        "task": listed("""clear out a garage, write a long report, revise for an exam, organise a jumble sale, sort
            years of paperwork, prepare a speech, redecorate a room, plan a large party, catalogue a collection"""),
        "start": (
            "Begin by writing down what finished would look like.",
            "First, break it into pieces that each take under an hour.",
            "Start by gathering everything that is needed in one place.",
        ),
        "middle": (
            "Do the hardest part early, while there is still energy for it.",
            "Work in short stretches, with a proper break between them.",
            "Finish one piece before touching the next, however tempting it is to hop about.",
        ),
        "end": (
            "Leave some slack at the end, because it always takes longer than expected.",
            "Lastly, get someone else to look it over.",
            "Stop each day at a point where the next step is obvious.",
        ),
    },
)
JOBS = (_STORY, _STORY, _NOTICE, _GAME, _PLAN)
"""Stories have the most variety, so they come twice as often."""
