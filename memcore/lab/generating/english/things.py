"""Common things. Within a list, no phrase is part of another, and none means the same as another."""

from memcore.lab.generating.english.lists import composed, listed
from memcore.model.text import MONTHS

OFFICE_JOBS = listed("""an accountant, an auditor, a buyer, a copywriter, a data analyst, a legal adviser, a recruiter,
    an office manager, a payroll officer, a press officer, a product designer, a project manager, a safety inspector,
    a sales representative, a systems administrator, a technical writer, a training coordinator, a translator""")
TRADES = listed("""an architect, a baker, a bookseller, a bus driver, a carpenter, a chef, an electrician, a florist,
    a gardener, a hairdresser, a journalist, a librarian, a locksmith, a mechanic, a midwife, a paramedic,
    a photographer, a plumber, a postal worker, a social worker, a surveyor, a tailor, a teacher, a tour guide""")
ALLERGENS = listed("almonds, cashews, celery, hazelnuts, kiwi fruit, mustard, peaches, peanuts, strawberries, walnuts")
DRINKS = listed("""apple juice, black coffee, camomile tea, chai, cocoa, elderflower cordial, ginger beer, green tea,
    horchata, iced coffee, jasmine tea, kombucha, lemonade, mango lassi, mint tea, rooibos, root beer, tonic water""")
CUISINES = listed("""Brazilian, Ethiopian, Georgian, Greek, Indonesian, Jamaican, Japanese, Korean, Lebanese, Malaysian,
    Mexican, Moroccan, Nepalese, Persian, Peruvian, Polish, Sicilian, Thai, Turkish, Vietnamese""")
MUSIC = listed("""afrobeat, bluegrass, bossa nova, calypso, chamber music, disco, fado, flamenco, funk, gospel, grunge,
    heavy metal, hip hop, opera, punk, ragtime, reggae, ska, synth pop, techno""")
SPORTS = listed("""badminton, boxing, climbing, cycling, fencing, hockey, judo, kayaking, netball, orienteering,
    pilates, rowing, running, skating, squash, swimming, tennis, volleyball, weightlifting, yoga""")
HOBBIES = listed("""astronomy, basket weaving, beekeeping, birdwatching, bookbinding, calligraphy, candle making,
    embroidery, fishing, genealogy, juggling, knitting, leatherwork, model railways, origami, pottery, printmaking,
    quilting, stamp collecting, upholstery, watercolour painting, woodcarving""")
LANGUAGES = listed("""Arabic, Basque, Czech, Danish, Dutch, Finnish, French, German, Hebrew, Hindi, Hungarian,
    Icelandic, Italian, Mandarin, Portuguese, Romanian, Spanish, Swahili, Swedish, Welsh""")
INSTRUMENTS = listed("""the accordion, the banjo, the bassoon, the cello, the clarinet, the drums, the flute,
    the harmonica, the harp, the mandolin, the oboe, the piano, the saxophone, the trombone, the ukulele, the violin""")
CARS = listed("""an Audi, a Citroen, a Dacia, a Fiat, a Honda, a Hyundai, a Kia, a Mazda, a Nissan, a Peugeot,
    a Renault, a Skoda, a Subaru, a Suzuki, a Toyota, a Volvo""")
FLOWERS = listed("""anemones, asters, carnations, cornflowers, daffodils, dahlias, freesias, hyacinths, irises, lilies,
    marigolds, orchids, peonies, poppies, snowdrops, sunflowers, sweet peas, tulips""")
DEGREES = listed("""anthropology, biology, chemistry, classics, economics, geography, geology, linguistics,
    mathematics, philosophy, physics, politics, psychology, sociology""")
BIRTHDAYS = composed("{} {}", tuple(map(str, range(1, 29))), MONTHS)
DISHES = listed("""the aubergine bake, the bean stew, the beef pie, the crab cakes, the duck confit, the fish soup,
    the gnocchi, the goulash, the grilled sardines, the lamb tagine, the lasagne, the leek tart, the lentil curry,
    the moussaka, the mushroom risotto, the paella, the pumpkin ravioli, the roast chicken, the sea bass""")
SIGHTS = listed("""the abbey ruins, the aquarium, the botanic garden, the caves, the clock tower, the lace museum,
    the maze, the observatory, the old gaol, the owl sanctuary, the Roman baths, the sculpture park,
    the steam railway, the tin mine, the toy museum, the vineyard, the watermill, the windmill""")
WILDLIFE = listed("""an adder, a badger, a barn owl, a buzzard, a curlew, a fox, a golden eagle, a hare, a kestrel,
    a lizard, a pine marten, a raven, a red deer, a skylark, a stoat, a wild pony, a woodpecker""")
FURNISHINGS = composed(
    "{} {} {}",
    listed("small, large, tall, narrow, heavy, plain, carved, painted, vintage, handmade, Victorian, Scandinavian"),
    listed("oak, pine, teak, beech, bamboo, maple, birch, elm, rosewood, mahogany"),
    listed("""bench, bookcase, cabinet, chair, chest, clock, coat stand, easel, lamp, magazine rack, picture frame,
        plant stand, side table, spice rack, stool"""),
)
PRICES = composed("{} pounds", tuple(map(str, range(15, 240))))
