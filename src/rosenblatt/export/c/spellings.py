"""The tables that categories.h finds a category by. They hold hashes, so C needs no buffer."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from rosenblatt.export.c.syntax import Code
from rosenblatt.export.categories import LAST_CHANGED, Tables, foldings, lower

_LONGEST_FOLD = 3


def hashed(text: str) -> Code:
    """64-bit FNV-1a of the code points. Written at one width, hashes sort as text."""
    value = 0xCBF29CE484222325
    for char in text:
        value = (value ^ ord(char)) * 0x100000001B3 % 2**64
    return Code(f"0x{value:016x}u")


def characters(tables: Iterable[Tables], words: list[str]) -> list[tuple]:
    """Each character that matters here: its code, lower case, folding, and whether it is unsure."""
    keys = [key for each in tables for key in (*each.exact, *each.loose)]
    unsure = _unsure([*keys, *foldings(keys)])
    chars = {*foldings([*keys, *map(str.casefold, words)]), *unsure, "A"}  # C has no empty array
    folds = {char: [*map(ord, char.casefold()), 0, 0][:_LONGEST_FOLD] for char in chars}
    return [(ord(c), ord(lower(c)), folds[c], c in unsure) for c in sorted(chars)]


def _unsure(keys: list[str]) -> set[str]:
    """The characters by which a text that is no key could become one in normal form C."""
    parts = [unicodedata.normalize("NFD", char) for char in set().union(*keys)]
    neighbours = (pair for key in keys if not key.isascii() for pair in pairwise(key))
    unsure = {char for pair in neighbours if all(map(unicodedata.combining, pair)) for char in pair}
    unsure.update(*(each[1:] for each in parts))
    used = set().union(*parts)
    return unsure | {char for char, apart in _never_normal().items() if used.issuperset(apart)}


@cache
def _never_normal() -> dict[str, str]:
    chars = (c for c in map(chr, range(LAST_CHANGED)) if not unicodedata.is_normalized("NFC", c))
    return {char: unicodedata.normalize("NFD", char) for char in chars}
