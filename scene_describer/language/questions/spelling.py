"""Mends typos, and leaves alone the words that are merely unknown."""

from collections.abc import Collection

_LONG_WORD = 8


def mended(word: str, preferred: Collection[str], known: Collection[str]) -> str:
    """The closest preferred word, if `word` is a slip of the fingers away and is not a word of its own."""
    if word in preferred or word in known or len(word) < 3 or not word.isalpha():
        return word
    allowed = 2 if len(word) >= _LONG_WORD else 1
    scored = [
        (distance, sorted(other) != sorted(word), -len(other), other)
        for other in preferred
        if abs(len(other) - len(word)) <= allowed
        and _could_be_slip(word, other)
        and (distance := _edits(word, other)) <= allowed
    ]
    return min(scored)[-1] if scored else word


def _could_be_slip(word: str, other: str) -> bool:
    """People seldom miss the first letter, and any change to a short word makes another: cat, cot, car."""
    if sorted(word) == sorted(other):
        return True
    return word[0] == other[0] and max(len(word), len(other)) > 3 and len(set(word) ^ set(other)) <= 3


def _edits(first: str, second: str) -> int:
    """Insertions, deletions, substitutions and swaps of neighbours."""
    rows = [list(range(len(second) + 1))]
    for i, a in enumerate(first, 1):
        row = [i]
        for j, b in enumerate(second, 1):
            row.append(min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (a != b)))
            if i > 1 and j > 1 and a == second[j - 2] and b == first[i - 2]:
                row[-1] = min(row[-1], rows[-2][j - 2] + 1)
        rows.append(row)
    return rows[-1][-1]
