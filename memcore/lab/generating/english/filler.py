"""Talk that has nothing to do with the user's life."""

LEAD_INS = ("Quick one.", "This is unrelated.", "Changing the subject.", "Here's a random one.", "Something different.")

EXPLANATIONS = (
    ("Why is the sky blue?", "Air scatters short wavelengths of light far more than long ones, so blue light reaches "
     "your eyes from every direction. At sunset the light crosses more air, and mostly red is left."),
    ("What causes the tides?", "The Moon pulls harder on the near side of the Earth than on the far side, which "
     "stretches the oceans into two bulges. Most coasts pass through both each day, and so get two high tides."),
    ("Why does bread go stale?", "It is not only drying out. The starch slowly recrystallises and turns firm, and it "
     "does so fastest in the fridge. Gentle heat reverses that for a while, which is why toast works."),
    ("How does a fridge keep things cold?", "A fluid evaporates in pipes inside, which absorbs heat. A compressor then "
     "squeezes it back into a liquid outside, where the heat is released. The cold is just heat moved elsewhere."),
    ("Why do we have leap years?", "The Earth takes about a quarter of a day more than 365 days to go round the Sun. "
     "Without an extra day every four years or so, the calendar would drift away from the seasons."),
    ("What is the difference between affect and effect?", "Affect is usually the verb, and effect the noun: noise "
     "affects sleep, and has an effect on it. To effect something is rarer, and means to bring it about."),
    ("Why do onions make people cry?", "Cutting breaks their cells, and enzymes then make a gas that irritates the "
     "eyes. A sharp knife damages fewer cells, and chilling the onion slows the reaction down."),
    ("How does compound interest work?", "Each period's interest is added to the balance, and earns interest itself "
     "from then on. As a rough guide, divide 72 by the yearly rate to get the years it takes to double."),
    ("Why does ice float?", "As water freezes, its molecules lock into an open lattice that takes up more room than "
     "the liquid did. Ice is therefore less dense, which is why lakes freeze from the top down."),
    ("What makes thunder?", "Lightning heats the air in its path so quickly that the air expands as a shock wave. "
     "Sound covers a kilometre in about three seconds, so the delay tells you how far off the strike was."),
    ("How do noise-cancelling headphones work?", "Microphones pick up the sound around you, and the speakers play its "
     "mirror image, so the two cancel out. It works best on a steady drone, and less well on voices."),
    ("Why do leaves change colour in autumn?", "Trees break down their green chlorophyll to save its nutrients. That "
     "uncovers yellow pigments which were there all along, and some species make red ones as well."),
    ("What is the difference between a mean and a median?", "The mean is the total divided by the count, and the "
     "median is the middle value. A few extreme values drag the mean about, but hardly move the median."),
    ("How does soap get things clean?", "One end of a soap molecule clings to grease, and the other to water. The "
     "molecules wrap grease in tiny droplets that water can carry away, and rubbing helps them to do it."),
    ("Why are there seasons?", "The Earth's axis is tilted, so each hemisphere leans towards the Sun for half the "
     "year, with longer days and steeper light. Distance from the Sun has very little to do with it."),
    ("What makes a good password?", "Length matters most, so several random words beat one clever spelling. Use a "
     "different one for every site, and let a password manager do the remembering."),
    ("How do you get candle wax out of a tablecloth?", "Let it harden, and scrape off what you can. Then lay plain "
     "paper over the mark and press with a warm iron, moving to a clean patch until no more wax comes through."),
    ("Why does metal feel colder than wood?", "Both may be at the same temperature, but metal carries heat away from "
     "your skin much faster. What you feel is the rate at which you lose heat."),
    ("How does satellite navigation work?", "Each satellite broadcasts its position and the exact time. A receiver "
     "compares the delays from at least four of them, and solves for its own position and its clock's error."),
    ("When should a semicolon be used?", "It joins two complete sentences that belong closely together. It can also "
     "separate the items of a list when they contain commas. If in doubt, a full stop is rarely wrong."),
    ("Why do stars twinkle?", "Their light is bent this way and that by moving pockets of warm and cool air. Planets "
     "show as tiny discs instead of points, so the flickers average out and they shine more steadily."),
    ("What is inflation?", "It is a general rise in prices, so that the same money buys less over time. It is measured "
     "by following the cost of a typical basket of goods and services from month to month."),
    ("How does yeast make dough rise?", "It feeds on sugars in the flour and gives off carbon dioxide. The stretchy "
     "gluten traps the gas in bubbles, and the heat of the oven expands them before it sets the loaf."),
    ("Why is the sea salty?", "Rain slowly dissolves minerals out of rock, and rivers carry them down. Water leaves "
     "the sea again by evaporation, but the salts stay behind, and have built up over a very long time."),
    ("What is a prime number?", "It is a whole number above one that only one and itself divide exactly. Every larger "
     "whole number is either prime or a product of primes, and the list of them never ends."),
    ("How do you stop rice from sticking together?", "Rinse it until the water runs clear, to remove loose starch. "
     "Cook it covered without stirring, and let it rest off the heat for ten minutes before fluffing it."),
    ("Why do ears pop on a plane?", "The cabin pressure changes faster than the air behind the eardrum can follow. "
     "Swallowing or yawning opens a narrow tube to the throat, and the pop is the pressure evening out."),
    ("What is the difference between a virus and a bacterium?", "A bacterium is a living cell that reproduces by "
     "itself. A virus is far smaller, and must take over a cell to copy itself. Antibiotics act only on bacteria."),
    ("How does a rainbow form?", "Sunlight bends as it enters a raindrop, reflects off the back, and bends again on "
     "the way out. Each colour bends by a slightly different amount, so they fan out into bands."),
    ("Why does a cut apple turn brown?", "An enzyme in the flesh reacts with oxygen once the cells are broken. A "
     "little lemon juice slows it down, and so does keeping the slices under water."),
)  # fmt: skip

# A unit, another, and how many of the second make one of the first.
UNITS = (
    ("miles", "kilometres", 1.609344),
    ("inches", "centimetres", 2.54),
    ("feet", "metres", 0.3048),
    ("ounces", "grams", 28.349523),
    ("acres", "hectares", 0.404686),
    ("knots", "kilometres an hour", 1.852),
    ("imperial gallons", "litres", 4.54609),
    ("yards", "metres", 0.9144),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

# For each kind of sum: ways to ask, and ways to answer.
SUMS = {
    "conversion": (
        ("What is {a} {unit} in {other}?", "Convert {a} {unit} to {other}, please.", "How many {other} is {a} {unit}?"),
        (
            "It comes to about {result} {other}. To go from {unit} to {other}, multiply by {rate}, and divide by the "
            "same figure to go back.",
            "Multiplying {a} by {rate} gives roughly {result}, so {a} {unit} is about {result} {other}.",
        ),
    ),
    "percentage": (
        ("What is {b} per cent of {a}?", "Can you work out {b}% of {a}?"),
        (
            "That's {result}. One per cent of {a} is {hundredth}, and {b} times that gives the answer.",
            "Divide {a} by a hundred to get {hundredth}, then multiply by {b}. The result is {result}.",
        ),
    ),
    "product": (
        ("What is {a} times {b}?", "Multiply {a} by {b}, please.", "How would you do {a} times {b} on paper?"),
        (
            "Split it in two: {a} times {tens} is {first}, and {a} times {ones} is {second}. Together, {result}.",
            "It's {result}. The tens give {first} and the ones give {second}, and then you add those up.",
        ),
    ),
    "division": (
        ("What is {a} divided by {b}?", "If {a} counters go into {b} equal piles, how many are in each?"),
        (
            "You get {result}, with {left} left over. To check it, {b} times {result} is {whole}.",
            "The answer is {result}, remainder {left}, since {whole} is the last multiple of {b} that fits into {a}.",
        ),
    ),
    "temperature": (
        ("What is {b} degrees Celsius in Fahrenheit?", "How hot is {b} Celsius on the Fahrenheit scale?"),
        (
            "It's {result} degrees Fahrenheit. Multiply by nine fifths, and then add thirty-two.",
            "{b} Celsius is {result} Fahrenheit. For a rough answer in your head, double it and add thirty.",
        ),
    ),
    "duration": (
        ("How long is {a} minutes in hours?", "Put {a} minutes into hours and minutes, please."),
        ("That's {hours} h {minutes} min. Divide by sixty for the hours, and the remainder is the minutes.",),
    ),
    "weekday": (
        ("What day of the week was {day}?", "Which weekday did {day} fall on?"),
        (
            "It was a {result}. A date moves on by one weekday each year, or by two across a leap day.",
            "{day} fell on a {result}, going by the Gregorian calendar.",
        ),
    ),
    "binary": (
        ("How is {a} written in binary?", "What is {a} in base two?"),
        ("It's {result}. Keep halving the number, note each remainder, and read the remainders backwards.",),
    ),
}
