"""`Lookup.position` as two tables, made by asking it.

An export tidies a cell and looks for it in `exact`. Failing that, it looks for the cell's
`label_key` in `loose`. So it has to know how text is tidied and keyed, and none of the rules of
which spellings meet.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from itertools import product
from typing import NamedTuple, Self

from rosenblatt.features.plan import Lookup
from rosenblatt.reading.spellings import TRUTHS, as_number, label_key, tidy
from rosenblatt.reading.tables.cells import MISSING

LAST_CHANGED = 0x2FFFF
"""No later character has a case or a decomposition."""


class Tables(NamedTuple):
    exact: dict[str, int]
    """Only the categories that share a key, as Aa and aa do."""
    loose: dict[str, int]

    @classmethod
    def of(cls, step: Lookup) -> Self:
        by_key = defaultdict(list)
        for category in step.categories:
            by_key[label_key(category)].append(category)
        shared = (each for alike in by_key.values() if len(alike) > 1 for each in alike)
        exact = {tidy(category): step.position(category) for category in shared}
        words = [*by_key, *sorted(MISSING), *sorted(TRUTHS)]
        words += [char for key in words for char in sorted(_other_cases().get(key, ()))]
        loose = {}
        for key in dict.fromkeys(words):
            texts = (*by_key.get(key, ()), key, key.upper(), key.title(), key.title().swapcase())
            text = next((t for t in texts if tidy(t) not in exact and label_key(t) == key), None)
            if text is not None and (position := step.position(text)) >= 0:
                loose[key] = position
        return cls(exact, loose)


def short_key(key: str) -> str:
    """A number's key as its digits and a power of ten, which need no arithmetic to find.

    No other key starts with a space.

    >>> [short_key(key) for key in ("1200", "-0.05", "0", "red")]
    [' 12e2', ' -5e-2', ' e0', 'red']
    """
    if as_number(key) is None:
        return key
    sign, digits, power = Decimal(key).as_tuple()
    written = "".join(map(str, digits))
    bare = written.rstrip("0")
    return f" {'-' * sign}{bare}e{int(power) + len(written) - len(bare) if bare else 0}"


def lower(char: str) -> str:
    """Σ lowers by its place in the word, and İ to two characters. They are left as they are."""
    return char if char in "Σİ" else char.lower()


def lowered_spellings(words: Iterable[str]) -> list[str]:
    """What `lower` makes of the texts that `str.lower` makes one of these words.

    >>> lowered_spellings(["void", "πώς"])
    ['void', 'πώς', 'πώΣ']
    """
    capitals = {"\N{GREEK SMALL LETTER SIGMA}": "Σ", "ς": "Σ", "İ".lower(): "İ"}
    found = []
    for word in words:
        pieces = re.split(f"({'|'.join(capitals)})", word)
        ways = product(*([p, capitals[p]] if p in capitals else [p] for p in pieces))
        found += [text for text in map("".join, ways) if text.lower() == word]
    return found


def foldings(keys: Iterable[str]) -> dict[str, str]:
    """`str.casefold`, for each character that it could turn into part of one of these keys."""
    used = set().union(*keys)
    return {char: folded for char, folded in _foldings().items() if used.issuperset(folded)}


@cache
def _foldings() -> dict[str, str]:
    return {c: c.casefold() for c in map(chr, range(LAST_CHANGED)) if c.casefold() != c}


@cache
def _other_cases() -> dict[str, set[str]]:
    """For a text, the characters that become it when their case is swapped."""
    found = defaultdict(set)
    for char in map(chr, range(LAST_CHANGED)):
        if char.swapcase() != char:
            found[char.swapcase()].add(char)
    return found
