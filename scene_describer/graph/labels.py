"""What the rules know about kinds of object. A label in none of these sets is judged by geometry alone."""

SEATS = frozenset({"bed", "sofa", "chair", "bench"})
"""Things rest on them well below the top of the cuboid, which a back or headboard sets."""

SHELVES = frozenset({"shelves", "bookshelf"})

TABLES = frozenset({"table", "desk", "coffee table", "counter"})

ON_WALLS = frozenset(
    {"window", "blinds", "curtain", "shower curtain", "door", "picture", "mirror", "whiteboard", "cork board"}
    | {"electrical outlet", "towel rod", "range hood", "air conditioner", "headboard"}
)

OVERHEAD = frozenset({"light", "chandelier"})

NEVER_SUPPORTED = (
    (ON_WALLS - {"picture", "mirror"})
    | OVERHEAD
    | SEATS
    | TABLES
    | {"cabinet", "drawer", "column", "stairs", "fireplace", "bathtub", "toilet", "floor mat", "person"}
    | {"refridgerator", "stove", "oven", "dishwasher", "dresser", "night stand"}
)
"""Built in, hung or standing on the floor, so "on top of" would be an error of the cuboids."""

NEVER_SUPPORT = (
    ON_WALLS
    | OVERHEAD
    | {"person", "lamp", "plant", "flower", "pillow", "clothes", "towel", "monitor", "television", "column"}
    | {"sink", "bottle", "bag", "keyboard", "dishwasher", "paper"}
)

FRONTED = (
    ON_WALLS
    | SHELVES
    | {
        "sofa",
        "desk",
        "counter",
        "cabinet",
        "dresser",
        "fireplace",
        "television",
        "tv stand",
        "monitor",
        "piano",
    }
)
"""Their long side is their front."""

NEVER_ON_SEATS = ON_WALLS | {"lamp", "plant", "monitor", "television", "computer", "printer", "sink"}

BUILT_IN = frozenset({"cabinet", "drawer", "dishwasher", "oven"})
"""Seen only by their fronts, which are flush with the counter over them."""
