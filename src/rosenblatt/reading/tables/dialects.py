"""What separates a file's cells. After training, it is what gives the columns that were there."""

import re

from rosenblatt.reading.files import Input
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.tables.cells import MISSING, name_key
from rosenblatt.reading.tables.expected import TEXT_NAMES, Expected
from rosenblatt.reading.tables.heading import Row, extent, holds_names, numeric_cells
from rosenblatt.reading.tables.records import NOTHING, SPACES, Dialect, choose_dialect

# A mark with a space, or three digits, after it is within a sentence or a number.
_INSIDE = r"[^,;\n]*(?:[,;] (?![0-9]+\n)|[0-9],[0-9]{3})"


def dialect_of(file: Input, options: ReadOptions, expected: Expected) -> Dialect:
    head = file.head
    if options.separator:
        named = Dialect.named(options.separator)
        return _one_column(file, expected) if named.separator == NOTHING else named
    first = head[:1000].lstrip().partition("\n")[0]
    if declared := re.fullmatch(r'"?sep=([,;|\t])"?', first):
        return Dialect(declared[1])
    if expected.lone:
        return _table_around(head, expected) or _one_column(file, expected)
    guessed = choose_dialect(head)
    if not expected.trained:
        return guessed
    if any(holds_names(row, expected) for row in _rows(head, guessed)[:30]):
        return guessed
    own, *others = _rivals(expected)
    choices = [own, guessed, *others] if expected.separator else [guessed, own, *others]
    return next((each for each in choices if _fits(head, each, expected)), guessed)


def _rivals(expected: Expected) -> list[Dialect]:
    """The training data's dialect comes first."""
    dialects = {**{mark: Dialect(mark) for mark in "\t;|,"}, " ": Dialect("\t", SPACES)}
    if expected.separator in (None, "", NOTHING):
        return list(dialects.values())
    own = dialects.pop(expected.separator, Dialect(expected.separator))
    return [own, *dialects.values()]


def _rows(head: str, dialect: Dialect) -> list[Row]:
    if not dialect.cell and dialect.separator not in head:
        return []
    return [row for row, _, _ in dialect.first_rows(head)]


def _fits(head: str, dialect: Dialect, expected: Expected) -> bool:
    """Whether it gives the training data's names, or rows as wide with numbers in their places."""
    rows = _rows(head, dialect)
    if any(len(row) > 1 and holds_names(row, expected) for row in rows[:30]):
        return True
    if not rows or (dialect.cell and expected.separator != " "):
        return False
    wide = [row for row in rows if {len(row), extent(row)} & (expected.numeric.keys() - {1})]
    return len(wide) > len(rows) / 2 and not numeric_cells(wide[-1], expected)[1]


def _table_around(head: str, expected: Expected) -> Dialect | None:
    """With one input, a line is one cell whatever it holds, unless names or labels show a table."""
    for dialect in _rivals(expected):
        if dialect.cell and (expected.separator != " " or expected.lone == "text"):
            continue
        rows = _rows(head, dialect)
        for at, row in enumerate(rows[:30]):
            if len(row) > 1 and _is_header(row, rows[at + 1 :], at, expected):
                return dialect
        if rows and _are_rows(head, rows, dialect, expected):
            return dialect
    return None


def _is_header(row: Row, below: list[Row], at: int, expected: Expected) -> bool:
    known, filled = expected.matches(row), extent(row)
    if known > 1 or (known == filled == 1 and not at):
        return True
    named = known or (
        expected.lone == "text" and not set(map(name_key, row)).isdisjoint(TEXT_NAMES)
    )
    as_wide = sum(len(each) == len(row) or extent(each) == filled for each in below)
    short = all(len(cell.split()) <= 3 for cell in row)
    return bool(named and short and as_wide > 0.8 * len(below) and (not at or len(below) > 2))


def _are_rows(head: str, rows: list[Row], dialect: Dialect, expected: Expected) -> bool:
    """Rows without a header are as wide as in training, and have labels or are split as there."""
    widths = {len(row) for row in rows}
    width = max(widths)
    if len(widths) > 1 or width == 1 or width not in expected.numeric:
        return False
    is_own = (" " if dialect.cell else dialect.separator) == expected.separator
    if is_own and width < len(expected.all_names):
        return True
    inside = dialect.separator in ",;" and re.match(_INSIDE, head.lstrip())
    is_plain = is_own or (expected.lone != "text" and not "".join(rows[0]).isdigit())
    if (inside or not is_plain) and len(rows) < (5 if inside else 2):
        return False
    below = rows[1:20] if len(rows) > 2 else rows  # the first may be a header
    columns = zip(*below, strict=True)
    return any(
        all(expected.is_label(cell) or cell.lower() in MISSING for cell in column)
        for column in columns
    )


def _one_column(file: Input, expected: Expected) -> Dialect:
    """Quotes count in a CSV file. In a plain list of lines, they are text."""
    if expected.lone != "text" or file.suffix in (".csv", ".tsv"):
        return Dialect(NOTHING)
    first = file.head[:1000].lstrip().partition("\n")[0].strip(' "')
    headed = holds_names([first], expected) or name_key(first) in TEXT_NAMES
    return Dialect(NOTHING, quotes=headed and file.suffix != ".txt")
