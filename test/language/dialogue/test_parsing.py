import pytest

from scene_describer.language.dialogue.lexicon import lexicon_for
from scene_describer.language.dialogue.understanding import interpreter_for

PARSER = interpreter_for(lexicon_for(["Fire Extinguisher"]))


def written(reference):
    words = [reference.extreme, *reference.adjectives, "|".join(reference.nouns), "it" * reference.pronoun]
    links = [f"{one.relation}({', '.join(map(written, one.targets))})" for one in reference.constraints]
    return " ".join(filter(None, [*words, *links]))


@pytest.mark.parametrize(
    ("question", "meaning"),
    [
        ("Where's the lamp left of the bed?", "where: lamp to-left-of(bed)"),
        ("hey robot, could you tell me where the FRIDGE is please", "where: fridge"),
        ("wher is teh lmap", "where: lamp"),
        ("where is the extinguser", "where: extinguisher"),
        ("where is the boot", "where: boot"),
        ("where is the cat", "where: cat"),
        ("how many grey shelves are there in this room?", "count: gray shelf"),
        ("how many people do you see", "count: person"),
        ("What color is the cup on the table next to the door?", "color: cup on-top-of(table next-to(door))"),
        ("what is on the table and left of the lamp", "what: on-top-of(table) to-left-of(lamp)"),
        ("what is on the wall above the sofa", "what: on-wall() above(sofa)"),
        ("what's on the left night stand", "what: on-top-of(leftmost night stand)"),
        ("what is on my left", "what: left-of-room()"),
        ("what is in front of you", "what: front-of-camera()"),
        ("what is to its right", "what: to-right-of(it)"),
        ("what is between the bed and the desk", "what: between(bed, desk)"),
        ("what is the lamp on?", "what: under(lamp)"),
        ("which chair is closest to the door", "what: nearest chair from(door)"),
        ("which is bigger, the bed or the desk?", "what: largest bed|desk"),
        ("how far is it", "distance: it"),
        ("how far is it to the door", "distance: door"),
        ("how far away is the sofa from you", "distance: sofa"),
        ("how tall is the one in the corner", "size: corner-of-room()"),
        ("are there any fire extinguishers", "exists: fire extinguisher"),
        ("tell me more", "more: it"),
        ("what kind of room is this", "room: "),
        ("has anything changed?", "changes: "),
        ("what can you see", "overview: "),
    ],
)
def test_what_a_question_means(question, meaning):
    query = PARSER.parse(question)
    assert query.understood
    assert f"{query.kind.value}: {written(query.subject)}" == meaning


@pytest.mark.parametrize(
    "question",
    [
        "",
        "?!",
        "what time is it",
        "what is the weather in Paris",
        "is the door open",
        "is the bed soft",
        "is the bed dark",
        "is the bed a sofa",
        "is it raining",
        "is the pillow the largest",
        "are all the pillows white",
        "is there a pillow on the bed and a sofa",
        "is there nothing on the bed",
        "how big is the room",
        "what colour is the wall",
        "what is the table made of",
        "which chair is not red",
        "is the man sitting",
        "is the bed",
        "where can I put my jacket",
    ],
)
def test_what_is_not_understood(question):
    assert not PARSER.parse(question).understood
