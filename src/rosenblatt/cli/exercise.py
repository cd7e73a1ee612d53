"""`rosenblatt exercise`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from rosenblatt.cli.convention import ConventionFlags
from rosenblatt.errors import RosenblattError, listing

EXAMPLES = [
    "exercise --updates 5",
    "exercise --book mit --students 30 --latex -o week3",
    "exercise --students ana,ben,chi --classes 3 --seed 7",
]


def _size(text: str) -> Any:
    return typer.Option(metavar="N", help=text)


def exercise(
    rule: ConventionFlags,
    updates: Annotated[int, _size("The updates that each problem takes to converge.")] = 4,
    students: Annotated[
        str, typer.Option(metavar="N|NAMES", help="How many, or their names with commas between.")
    ] = "1",
    rows: Annotated[int, _size("The points in each problem.")] = 4,
    inputs: Annotated[int, _size("The inputs of each point.")] = 2,
    classes: Annotated[int, _size("The classes.")] = 2,
    largest: Annotated[int, _size("Inputs run from minus this to this.")] = 3,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new or empty folder.")
    ] = Path("exercises"),
    as_latex: Annotated[bool, typer.Option("--latex", help="Write LaTeX, not Markdown.")] = False,
) -> None:
    """Make a small problem for each student, with a worksheet and its key.

    The same flags make the same problems. The learning rate is 1 unless a book or a flag sets it.
    """
    from rosenblatt.tracing import BOOKS, Convention
    from rosenblatt.tracing.exercises import Shape, exercises
    from rosenblatt.views.console import command_line, count, say, suggest
    from rosenblatt.views.traces.data import as_csv, rows_as_csv
    from rosenblatt.views.traces.handouts import as_latex as latex
    from rosenblatt.views.traces.handouts import as_markdown
    from rosenblatt.views.traces.words import Story, flags

    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise RosenblattError(f"{output} is in use. Name a new or empty folder with -o.", "option")
    options = rule.options if rule.book in BOOKS else {"learning_rate": 1} | rule.options
    names, shape = _names(students), Shape(updates, rows, inputs, classes, largest)
    document, ending = (latex, "tex") if as_latex else (as_markdown, "md")
    files = {}
    for table, trace in exercises(Convention.of(**options), shape, names):
        name, sheet = Path(table.name).stem, Story(trace, table, rule.book, blank=True)
        files[f"data/{name}.csv"] = rows_as_csv(table)
        files[f"sheets/{name}.{ending}"] = document(sheet)
        files[f"sheets/{name}.csv"] = as_csv(sheet)
        files[f"keys/{name}.{ending}"] = document(Story(trace, table, rule.book, working=True))
    for name, text in files.items():  # only now, so that a failure leaves no half of a class
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        (output / name).write_text(text, "utf-8")
    say(f"Saved {count(len(names), 'exercise')} of {count(updates, 'update')} in {output}.")
    say("Hand out sheets/, and keep keys/ and data/.")
    data, answers = (str(output / part / f"{names[0]}.csv") for part in ("data", "sheets"))
    command = command_line("trace", data, "--grade", answers)
    suggest("To grade a sheet that has been filled in:", f"{command} {flags(options)}")


def _names(students: str) -> list[str]:
    from rosenblatt.tracing.exercises import MOST_STUDENTS

    if re.fullmatch("[0-9]{1,6}", students):
        names = [f"student-{number:02}" for number in range(1, int(students) + 1)]
    else:
        names = [name.strip() for name in students.split(",") if name.strip()]
    if not 1 <= len(names) <= MOST_STUDENTS:
        raise RosenblattError(f"--students takes from 1 to {MOST_STUDENTS:,}.", "option")
    if odd := [name for name in names if not re.fullmatch(r"\w[\w .'’@-]{0,59}", name)]:
        raise RosenblattError(f"These cannot name a file: {listing(odd)}. Respell them.", "option")
    if len({name.casefold() for name in names}) < len(names):
        raise RosenblattError("Two students have the same name. Tell them apart.", "option")
    return names
