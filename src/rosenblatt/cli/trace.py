"""`rosenblatt trace`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from rosenblatt.cli.convention import ConventionFlags
from rosenblatt.cli.options import Data, Json, flags_of
from rosenblatt.errors import RosenblattError
from rosenblatt.reading.options import FeatureOptions, ReadOptions

EXAMPLES = [
    "trace and",
    "trace points.csv --book mit --working",
    'trace or --bias-input -1 --fires ">" --init 0.3,-0.1,0.2',
    "trace and --plot learning.gif",
    "trace points.csv --latex --blank > worksheet.tex",
    "trace points.csv --grade answers.csv",
]


def _switch(flag: str, text: str) -> Any:
    return typer.Option(flag, help=text)


def trace(
    data: Data,
    rule: ConventionFlags,
    features: FeatureOptions,
    reading: ReadOptions,
    epochs: Annotated[
        int | None,
        typer.Option(metavar="N", help="Stop after this many: at most 1,000, or 10 for delta."),
    ] = None,
    all_epochs: Annotated[bool, _switch("--all-epochs", "Go past convergence or a cycle.")] = False,
    exact: Annotated[bool, typer.Option(help="Compute in fractions, or else in floats.")] = True,
    everything: Annotated[bool, _switch("--all", "Show every step, even on a terminal.")] = False,
    working: Annotated[bool, _switch("--working", "Write out each step's arithmetic.")] = False,
    blank: Annotated[bool, _switch("--blank", "Leave the answers out, as a worksheet.")] = False,
    grade: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Find a filled-in table's first wrong cell.")
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .gif of the line moving, or a .png learning curve."),
    ] = None,
    as_csv: Annotated[bool, _switch("--csv", "Print the steps as CSV.")] = False,
    as_markdown: Annotated[bool, _switch("--markdown", "Print it as Markdown.")] = False,
    as_latex: Annotated[bool, _switch("--latex", "Print it as a LaTeX document.")] = False,
    as_json: Json = False,
) -> None:
    """Watch any book's perceptron learn, step by step, in exact arithmetic.

    DATA may be a gate (and, or, xor), a truth table's output column (0110) or a small file.
    """
    from rosenblatt.model.atomic import check_output
    from rosenblatt.reading.opening import open_source
    from rosenblatt.tracing.table import read_table
    from rosenblatt.views.console import command_line, show_json, show_notes, suggest, tell
    from rosenblatt.views.traces import data as for_programs
    from rosenblatt.views.traces import handouts, terminal
    from rosenblatt.views.traces.words import Story

    if as_csv + as_markdown + as_latex + as_json > 1:
        raise RosenblattError("Choose one of --csv, --markdown, --latex and --json.", "option")
    if blank and (as_json or working):
        raise RosenblattError("--blank leaves out what --json and --working show.", "option")
    if grade and (as_csv or as_markdown or as_latex or blank):
        raise RosenblattError("--grade prints its verdict as text, or with --json.", "option")
    convention = rule.convention(epochs=epochs, all_epochs=all_epochs, exact=exact)
    source = open_source(data, reading)
    table = read_table(source, features, convention.init_rows)
    show_notes(source.notes)
    story = Story(table.trace(convention), table, rule.book, blank, working)
    if plot:
        from rosenblatt.views.plots.traces import draw

        check_output(plot, [*source.paths, *filter(None, [grade])])
        draw(story.trace, table, plot)
        tell("Saved", str(plot), "dim")
    if grade:
        from rosenblatt.views.traces.grades import show_grade

        return show_grade(story, grade, as_json)
    if as_json:
        show_json(for_programs.as_json(story))
    elif as_csv:
        sys.stdout.write(for_programs.as_csv(story))
    elif as_markdown or as_latex:
        sys.stdout.write((handouts.as_latex if as_latex else handouts.as_markdown)(story))
    else:
        terminal.show(story, everything)
    if story.trace.errors[-1] and table.common and not (blank or convention.kernel_degree):
        check = ["check", data, *flags_of(features), *flags_of(reading)]
        if not convention.bias_input and not convention.threshold:
            check += ["--bias-input", "0"]
        suggest("To see whether any weights could get every row right:", command_line(*check))
    return None
