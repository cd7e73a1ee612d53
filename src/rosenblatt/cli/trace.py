"""`rosenblatt trace`."""

import shlex
import sys
from fractions import Fraction
from typing import Annotated, Any

import typer

from rosenblatt.cli.options import Data, Json, flags_of
from rosenblatt.errors import RosenblattError
from rosenblatt.reading.options import FeatureOptions, ReadOptions

EXAMPLES = [
    "trace and",
    "trace 00010111 --learning-rate 1",
    "trace or --bias-input -1 --fires '>' --init 0.3,-0.1,0.2",
    "trace points.csv --markdown > worksheet.md",
]


def _convention(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="The neuron")


def trace(
    data: Data,
    features: FeatureOptions,
    reading: ReadOptions,
    learning_rate: Annotated[str, _convention("NUMBER", "Such as 1, 0.25 or 1/3.")] = "0.1",
    threshold: Annotated[str, _convention("NUMBER", "What the sum is compared with.")] = "0",
    fires: Annotated[str, _convention("'>='|'>'", "Fire at the threshold, or only above.")] = ">=",
    bias_input: Annotated[str, _convention("NUMBER", "The constant input; 0 for no bias.")] = "1",
    init: Annotated[
        str, _convention("WEIGHTS", "zeros, random, or the weights and then the bias weight.")
    ] = "zeros",
    seed: Annotated[int, _convention("N", "Chooses the random weights.")] = 0,
    epochs: Annotated[
        int | None, _convention("N", "Stop after this many: 1,000, or fewer for a large table.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every step, even on a terminal.")
    ] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the steps as CSV.")] = False,
    as_markdown: Annotated[bool, typer.Option("--markdown", help="Print it as Markdown.")] = False,
    as_json: Json = False,
) -> None:
    """Watch the textbook rule learn, step by step, in exact arithmetic.

    DATA may be a gate (and, or, xor), a truth table's output column (0110) or a small file.
    """
    from rosenblatt.neuron import Perceptron
    from rosenblatt.reading.opening import open_source
    from rosenblatt.tracing import record
    from rosenblatt.tracing.table import read_table
    from rosenblatt.views.console import show_json, show_notes, suggest
    from rosenblatt.views.trace import TraceView

    if as_csv + as_markdown + as_json > 1:
        raise RosenblattError("Choose one of --csv, --markdown and --json.")
    start = None if init in ("zeros", "random") else init.replace(",", " ").split()
    source = open_source(data, reading)
    table = read_table(source, features)
    neuron = Perceptron(
        _number(learning_rate, "--learning-rate"),
        table.usual_epochs if epochs is None else epochs,
        threshold=_number(threshold, "--threshold"),
        bias_input=_number(bias_input, "--bias-input"),
        fires=fires,
        init=init if start is None else [_number(each, "--init") for each in start],
        seed=seed,
        exact=True,
    )
    show_notes(source.notes)
    view = TraceView(record(neuron, table.rows, table.targets), table)
    if as_json:
        show_json(view.to_json())
    elif as_csv:
        view.write_csv(sys.stdout)
    elif as_markdown:
        view.write_markdown()
    else:
        view.show(everything)
    if not neuron.converged:
        check = shlex.join(["rosenblatt", "check", data, *flags_of(features), *flags_of(reading)])
        suggest("To see whether any weights could get every row right:", check)


def _number(text: str, flag: str) -> Fraction:
    try:
        top, slash, bottom = text.replace("−", "-").partition("/")
        return Fraction(repr(float(top))) / (int(bottom) if slash else 1)
    except (ValueError, ZeroDivisionError):
        words = "zeros, random, or numbers" if flag == "--init" else "numbers"
        raise RosenblattError(
            f"{flag} takes {words} such as 1, -0.25 or 1/3, not {text!r}."
        ) from None
