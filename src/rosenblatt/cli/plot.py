"""`rosenblatt plot`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rosenblatt.cli.options import DATA_HELP, ModelFile
from rosenblatt.reading.options import ReadOptions

EXAMPLES = [
    "plot iris.model iris -o boundary.png",
    "plot iris.model iris --inputs petal_length petal_width -o petals.svg",
    "plot xor.model xor --kind proof -o proof.png",
    "plot and.model and -o learning.gif",
]

Kind = Literal["boundary", "mistakes", "weights", "confusion", "proof", "neuron", "learning"]
_KINDS = "boundary, mistakes, weights, confusion, proof, neuron or learning."


def plot(
    model_file: ModelFile,
    reading: ReadOptions,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .png, .svg, .pdf or .gif.")
    ],
    data: Annotated[
        str | None, typer.Argument(metavar="DATA", help=DATA_HELP, show_default=False)
    ] = None,
    kind: Annotated[Kind | None, typer.Option("--kind", metavar="NAME", help=_KINDS)] = None,
    inputs: Annotated[
        tuple[str, str] | None, typer.Option(metavar="X Y", help="Draw along these two inputs.")
    ] = None,
    label: Annotated[
        str | None, typer.Option("--class", metavar="LABEL", help="Draw this class's weights.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=60, help="Draw the N strongest inputs.")
    ] = None,
) -> None:
    """Draw a model: its boundary, weights, mistakes, confusions, neuron, or a proof.

    With DATA or with two inputs it draws the boundary, and otherwise the weights.
    A .gif shows the line moving as the textbook rule learns.
    """
    from rosenblatt.model.atomic import check_output
    from rosenblatt.model.model import load
    from rosenblatt.notes import Notes
    from rosenblatt.views.console import say, show_notes
    from rosenblatt.views.plots.choice import Request

    model = load(model_file)
    source = None if data is None else model.open(data, reading)
    check_output(output, [model_file, *(source.paths if source else ())])
    request = Request(model, source, output, inputs, label, top)
    drawn, notes = kind or request.usual_kind(), source.notes if source else Notes()
    request.write(drawn, notes)
    show_notes(notes)
    say(f"Saved the {drawn} picture as {output}")
