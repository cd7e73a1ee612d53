"""For each key of a category, a regular expression of every text that has that `label_key`.

ONNX can change the case of text only through a locale, which a server may lack, and cannot trim
it. So cells are matched as they come.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import pairwise, permutations
from typing import NamedTuple

from rosenblatt.export.categories import LAST_CHANGED, lower
from rosenblatt.reading.spellings import label_key, tidy

_LONGEST_FOLD = 3
_LONGEST_PATTERN = 12_000
"""Far longer ones overflow the cache of onnxruntime's matcher, which then crawls."""
_SPACE = "[\\x09-\\x0d\\x1c-\\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"


class Spelling(NamedTuple):
    """A pattern in three parts, of which many categories share the outer two."""

    own: str
    before: str = ""
    after: str = ""


def of_key(key: str) -> Iterator[Spelling]:
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", key):
        yield from _number(key)
    else:  # a lone character is never folded: "a" and "A" may be two categories
        yield of_tidy(key) if len(key) == 1 else Spelling(_folded(key, whole=True))


def of_tidy(text: str) -> Spelling:
    """Every text that `tidy` makes this one."""

    def spelt(char: str) -> str:
        alike = _texts(char.casefold()) | _decomposed(char)
        return _one_of(each for each in alike if tidy(each) == char)

    return Spelling("".join(f"{_SPACE}+" if char == " " else spelt(char) for char in text))


def in_any_case(word: str) -> Spelling:
    """Every text that `lower` makes this one."""
    cases = ({c, *(t for t in _texts(c.casefold()) if len(t) == 1 and lower(t) == c)} for c in word)
    return Spelling("".join(map(_one_of, cases)))


def patterns(spellings: Iterable[Spelling]) -> Iterator[str]:
    """Patterns that between them match these spellings, with any space round them."""
    lot, length = list[Spelling](), 0
    for spelling in spellings:
        if lot and length + len(spelling.own) > _LONGEST_PATTERN:
            yield _any_of(lot)
            lot, length = [], 0
        lot.append(spelling)
        length += len(spelling.own)
    yield _any_of(lot)


def _any_of(spellings: list[Spelling]) -> str:
    groups: dict[tuple[str, str], list[str]] = {}
    for own, before, after in spellings:
        groups.setdefault((before, after), []).append(own)
    ways = (f"{before}(?:{'|'.join(own)}){after}" for (before, after), own in groups.items())
    return f"{_SPACE}*(?:{'|'.join(ways)}){_SPACE}*"


def _literal(text: str) -> str:
    return "".join(f"\\x{ord(c):02x}" if c.isascii() and not c.isalnum() else c for c in text)


def _one_of(texts: Iterable[str]) -> str:
    ordered = sorted(texts)
    if all(len(text) == 1 for text in ordered):
        return f"[{_literal(''.join(ordered))}]"
    return f"(?:{'|'.join(map(_literal, ordered))})"


@cache
def _unfoldings() -> dict[str, set[str]]:
    """The characters that a key holds as something else, by what that is: "ss" has ß."""
    found: dict[str, set[str]] = {}
    for char in map(chr, range(LAST_CHANGED)):
        changes = char.casefold() != char or unicodedata.decomposition(char)
        if changes and not char.isspace() and (folded := label_key(f"#{char}")[1:]) != char:
            found.setdefault(folded, set()).add(char)
    return found


def _decomposed(char: str) -> set[str]:
    """A letter with its accents joined to it, apart from it, or some of each."""
    base, *marks = list(unicodedata.normalize("NFD", char))
    texts = {
        unicodedata.normalize("NFC", base + "".join(order[:joined])) + "".join(order[joined:])
        for order in permutations(marks)
        for joined in range(len(marks) + 1)
    }
    whole = unicodedata.normalize("NFC", char)
    return {char} | {text for text in texts if unicodedata.normalize("NFC", text) == whole}


def _texts(folded: str) -> set[str]:
    chars = _unfoldings().get(folded, set()) | ({folded} if len(folded) == 1 else set())
    return {text for char in chars for text in _decomposed(char)}


@cache
def _piece(folded: str) -> str:
    return f"{_SPACE}+" if folded == " " else _one_of(_texts(folded))


def _folded(key: str, whole: bool = False) -> str:
    """The two halves of a key, or the ways that one character can cover the join, as ﬁ does."""
    if len(key) < 2:
        return key and _piece(key)

    def bridges(cut: int) -> list[tuple[int, int]]:
        spans = [
            (start, start + size)
            for size in range(2, _LONGEST_FOLD + 1)
            for start in range(max(0, cut - size + 1), min(cut, len(key) - size + 1))
            if not (whole and size == len(key))  # a lone character is never folded
        ]
        return [(start, end) for start, end in spans if key[start:end] in _unfoldings()]

    cuts = [0, *(cut for cut in range(1, len(key)) if not bridges(cut)), len(key)]
    if len(cuts) > 2:
        return "".join(_folded(key[start:end]) for start, end in pairwise(cuts))
    middle = len(key) // 2
    ways = [_folded(key[:middle]) + _folded(key[middle:])]
    ways += [_folded(key[:a]) + _piece(key[a:b]) + _folded(key[b:]) for a, b in bridges(middle)]
    return f"(?:{'|'.join(ways)})"


def _number(key: str) -> Iterator[Spelling]:
    """Written out, or in scientific notation with one digit before the point."""
    number, (plus, zero, e) = Decimal(key), map(_piece, "+0e")
    minus = _one_of(_texts("-") | {"−"})
    sign = minus if number < 0 else f"{plus}?" if number else f"(?:{plus}|{minus})?"
    forms = {key.lstrip("-"): f"(?:{e}(?:{plus}|{minus}){zero}{{1,3}})?"}
    power, digits = str(abs(number.adjusted())), key.replace(".", "").strip("-0")
    if power != "0" and len(power) <= 3:
        exponent = f"{plus if number.adjusted() > 0 else minus}{zero}{{0,{3 - len(power)}}}"
        forms[f"{digits[0]}.{digits[1:]}"] = e + exponent + _folded(power)
    for text, exponent in forms.items():
        for own, after in _digits(text):
            yield Spelling(own, f"{sign}{zero}*", after + exponent)


def _digits(text: str) -> Iterator[tuple[str, str]]:
    """Digits, and the zeros that may follow them. A comma can stand before one or two decimals."""
    zero, point, comma = map(_piece, "0.,")
    whole, _, fraction = text.partition(".")
    if whole == "0":
        yield _folded(f".{fraction or 0}"), f"{zero}*"
    elif fraction:
        yield _folded(text), f"{zero}*"
    if not fraction:
        yield _folded(whole), f"(?:{point}{zero}*|{comma}{zero}{{1,2}})?"
    elif len(fraction) <= 2:
        yield _folded(f"{whole},{fraction}"), f"{zero}{{0,{2 - len(fraction)}}}"
