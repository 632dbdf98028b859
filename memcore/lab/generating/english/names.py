"""Proper names. The invented ones are composed from parts, so that a long life does not run out of them."""

from memcore.lab.generating.english.lists import composed, listed

PRONOUNS = {
    "woman": {"he": "she", "him": "her", "his": "her"},
    "man": {"he": "he", "him": "him", "his": "his"},
}
USERS = listed("Adaeze, Bruno, Carys, Dmitri, Elif, Farid, Greta, Hamish, Ilse, Joaquin, Keiko, Lorcan, Mirela, Nikhil")

# Those close to the user go by a first name alone, so nobody else may have it.
CLOSE = {
    "woman": listed("Amara, Beatriz, Delphine, Esme, Freya, Hana, Imogen, Leila, Maeve, Noor, Odile, Priya, Saskia"),
    "man": listed("Anselm, Callum, Dario, Emeka, Felix, Gideon, Hugo, Idris, Jonas, Kenji, Mateo, Osman, Rafael"),
}
RELATIONS = {
    "woman": listed("sister, aunt, godmother, sister-in-law, oldest friend, pen friend, former flatmate"),
    "man": listed("brother, uncle, godfather, brother-in-law, cousin, chess partner, former classmate"),
}
_GIVEN = {
    "woman": listed("""Alice, Anika, Bridget, Camille, Chiara, Daphne, Eleni, Fatima, Gwen, Helga, Ingrid, Jasmin,
        Katya, Lucia, Marta, Nadia, Olga, Paloma, Rhian, Sunita, Tamsin, Ursula, Vera, Yuki, Zainab"""),
    "man": listed("""Aaron, Bilal, Cedric, Declan, Edwin, Fergus, Goran, Henrik, Ivan, Jamal, Kwame, Leon, Marek,
        Nils, Omar, Pavel, Quentin, Rohan, Stefan, Tariq, Umberto, Viktor, Wesley, Xavier, Yusuf"""),
}
SURNAMES = listed("""Abara, Achterberg, Baptiste, Bellamy, Castellan, Chaudhry, Dacosta, Drummond, Eklund, Esposito,
    Fairbairn, Fontaine, Galloway, Gruber, Haddad, Hargreaves, Ibarra, Iwasaki, Jankowski, Jessop, Kapoor, Kovacs,
    Lindqvist, Lombardi, Maguire, Mensah, Nakamura, Novak, Okafor, Ormerod, Pacheco, Petrakis, Quigley, Rahman,
    Rosenthal, Sandoval, Sorensen, Takeda, Thackeray, Underhill, Valente, Varga, Whitlock, Wojcik, Yilmaz, Zielinski""")
ACQUAINTANCES = {gender: composed("{} {}", given, SURNAMES) for gender, given in _GIVEN.items()}
PETS = listed("""Biscuit, Bramble, Clover, Crumpet, Domino, Fudge, Gizmo, Juniper, Marmalade, Mochi, Noodle, Nutmeg,
    Pickle, Pilot, Pretzel, Radish, Scout, Sprocket, Toffee, Truffle, Waffle, Widget, Ziggy""")

_STEMS = listed("""Alder, Ash, Barrow, Birch, Black, Bracken, Brad, Cald, Carl, Chal, Cran, Dun, Elm, Fal, Fern, Gar,
    Glen, Hal, Harrow, Hazel, Hol, Kel, Kings, Lang, Lark, Lin, Mar, Mel, Nether, Nor, Oak, Pen, Raven, Red, Ros, Sal,
    Sel, Stan, Tam, Thorn, Wen, Whit, Wil, Win, Yar""")
TOWNS = composed("{}{}", _STEMS, listed("bury, ford, minster, mouth, bridge, chester"))
_VILLAGES = composed("{}{}", _STEMS, listed("by, combe, stead, wick, thorpe, holme, worth, stow"))
VILLAGES = composed("{} {}", listed("Upper, Lower, Little, Great, East, West"), _VILLAGES)
HILLS = composed(
    "{}{} {}",
    _STEMS,
    listed("dale, moor, side, water, shaw, garth, beck"),
    listed("Fell, Ridge, Edge, Crag, Tor, Pike"),
)
CITIES = listed("""Aberdeen, Accra, Adelaide, Antwerp, Belfast, Bergen, Bilbao, Bologna, Cardiff, Cork, Durban, Gdansk,
    Geneva, Graz, Halifax, Izmir, Leipzig, Lyon, Malmo, Mombasa, Osaka, Porto, Pune, Tampere, Utrecht, Valparaiso""")
_INDUSTRIES = listed("Logistics, Energy, Insurance, Foods, Textiles, Software, Publishing, Engineering, Shipping")
FIRMS = composed("{}{} {}", _STEMS, listed("gate, brook"), _INDUSTRIES)
CLIENTS = composed("{}{} {}", _STEMS, listed("field, stone, wood, crest, mark"), _INDUSTRIES)
GATHERINGS = composed(
    "the {} {}",
    TOWNS,
    listed("book fair, food festival, charity auction, flower show, street party, jazz weekend, craft market, regatta"),
)

_COLOURFUL = listed("""Amber, Black, Blue, Brass, Copper, Crooked, Crimson, Dancing, Drowsy, Emerald, Fat, Flying,
    Gilded, Golden, Green, Grey, Happy, Hungry, Idle, Iron, Ivory, Jolly, Laughing, Lazy, Little, Lucky, Merry, Old,
    Painted, Proud, Red, Royal, Rusty, Salty, Scarlet, Silver, Singing, Sleepy, Spotted, Thirsty, Velvet, Wandering""")
_EMBLEMS = listed("""Anchor, Badger, Barrel, Bear, Bell, Boar, Crab, Crane, Crow, Duck, Falcon, Fiddle, Fox, Goat,
    Goose, Hare, Hen, Heron, Kettle, Ladle, Lantern, Lion, Lobster, Magpie, Mermaid, Otter, Owl, Oyster, Peacock,
    Pelican, Pheasant, Pig, Plough, Puffin, Robin, Sailor, Spoon, Stag, Swan, Toad, Walrus, Whale""")
RESTAURANTS = composed("the {} {}", _COLOURFUL, _EMBLEMS)
BANDS = composed(
    "the {} {}",
    listed("""Accidental, Analogue, Atomic, Backstreet, Barefoot, Basement, Borrowed, Cardboard, Cheerful, Coastal,
        Cosmic, Electric, Faded, Feral, Friendly, Gentle, Hollow, Honest, Humble, Invisible, Lunar, Magnetic, Midnight,
        Modest, Neon, Nervous, Northern, Paper, Plastic, Polite, Reluctant, Restless, Rooftop, Secondhand, Solar,
        Static, Suburban, Tropical, Unlikely, Weekend"""),
    listed("""Acrobats, Aerials, Astronauts, Bandits, Beekeepers, Bicycles, Cadets, Comets, Cowboys, Detectives,
        Dynamos, Engines, Ferrymen, Fireflies, Ghosts, Giants, Hermits, Jackals, Kites, Librarians, Lodgers, Machines,
        Moths, Nomads, Parrots, Pilgrims, Pioneers, Pirates, Postcards, Radios, Rockets, Satellites, Sirens, Sparrows,
        Spies, Tailors, Tigers, Tourists, Vikings, Wolves"""),
)
_MOODS = listed("""Abandoned, Bitter, Borrowed, Broken, Burning, Buried, Distant, Divided, Drowned, Empty, Endless,
    False, Final, Forbidden, Forgotten, Frozen, Haunted, Hidden, Last, Lonely, Lost, Narrow, Other, Pale, Perfect,
    Quiet, Second, Secret, Shining, Silent, Sleeping, Stolen, Strange, Sunken, Third, Unfinished, Vanishing, Wild""")
_SETTINGS = listed("""Archive, Avenue, Border, Bridge, Canal, Castle, Chapel, City, Coast, Country, Crossing, Desert,
    Estate, Forest, Fortress, Garden, Harbour, Highway, Hotel, House, Island, Kingdom, Library, Lighthouse, Meadow,
    Mountain, Museum, Orchard, Palace, Province, Quarry, River, Road, Room, Shore, Station, Theatre, Tower, Valley""")
NOVELS = composed('"The {} {}"', _MOODS, _SETTINGS)
FILMS = composed(
    '"{} {}"',
    listed("""A Year in, A Stranger in, Autumn in, Back to, Escape from, Farewell to, Letters from, Midnight in,
        Night Train to, One Night in, Postmarked, Rain over, Return to, Shadows over, Six Days in, Snow in, South of,
        The Ghost of, The King of, The Road to, The Spy from, The Widow of, Two Tickets to"""),
    listed("""Algiers, Athens, Babylon, Berlin, Bombay, Bordeaux, Budapest, Cadiz, Cairo, Capri, Caracas, Carthage,
        Chicago, Corfu, Dakar, Damascus, Denver, Dresden, Galway, Genoa, Granada, Havana, Istanbul, Jaipur, Kyoto,
        Lagos, Lisbon, Macau, Madeira, Malta, Manila, Marseille, Memphis, Monaco, Montreal, Naples, Nevada, Odessa,
        Palermo, Patagonia, Prague, Riga, Samarkand, Seville, Shanghai, Siberia, Tahiti, Tangier, Toledo, Trieste,
        Tulsa, Tunis, Venice, Verona, Vienna, Warsaw, Zagreb, Zanzibar, Zurich"""),
)
