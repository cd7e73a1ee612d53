"""For each category, a regular expression of every text that `label_key` takes for it.

ONNX can change the case of text only through a locale, which a server may lack, and cannot trim
it. So cells are matched as they come.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import pairwise, permutations

from rosenblatt.data.labels import label_key
from rosenblatt.data.tables.cells import MISSING
from rosenblatt.data.tables.columns import CategoryColumn

_LAST_FOLDED = 0x2FFFF
_LONGEST_FOLD = 3
_SPACE = "[\\x09-\\x0d\\x1c-\\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"


def of_categories(column: CategoryColumn) -> Iterator[tuple[int, str]]:
    """Positions and their patterns. No text matches the patterns of two positions."""
    for key in dict.fromkeys([*map(label_key, column.categories), *sorted(MISSING)]):
        if (position := column.position(key)) < 0:
            continue
        if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", key):
            yield position, _number(key)
        elif len(key) == 1:  # "a" and "A" may be two categories
            texts = _texts(key.casefold()) | _decomposed(key) | _decomposed(key.swapcase()[0])
            yield position, _one_of(each for each in texts if column.position(each) == position)
        else:
            yield position, _folded(key, whole=True)


def padded(patterns: Iterable[str]) -> str:
    return f"{_SPACE}*(?:{'|'.join(patterns)}){_SPACE}*"


def in_any_case(word: str) -> str:
    return f"(?i:{_literal(word.strip())})"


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
    for char in map(chr, range(_LAST_FOLDED)):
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


def _number(key: str) -> str:
    """Written out, or in scientific notation with one digit before the point."""
    number, (plus, zero, e) = Decimal(key), map(_piece, "+0e")
    minus = _one_of(_texts("-") | {"−"})
    sign = minus if number < 0 else f"{plus}?" if number else f"(?:{plus}|{minus})?"
    plain = f"{_digits(key.lstrip('-'))}(?:{e}(?:{plus}|{minus}){zero}{{1,3}})?"
    power = str(abs(number.adjusted()))
    if power == "0" or len(power) > 3:
        return sign + plain
    digits = key.lstrip("-").replace(".", "").strip("0")
    exponent = f"{plus if number.adjusted() > 0 else minus}{zero}{{0,{3 - len(power)}}}"
    scientific = _digits(f"{digits[0]}.{digits[1:]}") + e + exponent + _folded(power)
    return f"{sign}(?:{plain}|{scientific})"


def _digits(text: str) -> str:
    """With any zeros before and after, and a decimal comma before one or two digits."""
    zero, point, comma = map(_piece, "0.,")
    whole, _, fraction = text.partition(".")
    before = f"{zero}+" if whole == "0" else f"{zero}*{_folded(whole)}"
    after = _folded(fraction)
    tails = [f"{point}{after}{zero}*"]
    if len(fraction) <= 2:
        tails.append(f"{comma}{after}{zero}{{{int(not fraction)},{2 - len(fraction)}}}")
    pattern = f"{before}(?:{'|'.join(tails)}){'' if fraction else '?'}"
    return f"(?:{pattern}|{point}{after or zero}{zero}*)" if whole == "0" else pattern
