"""`rosenblatt export`."""

from pathlib import Path
from typing import Annotated

import typer

from rosenblatt.cli.options import ModelFile

EXAMPLES = ["export penguins.model -o penguins.onnx"]


def export(
    model_file: ModelFile,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.onnx", help="Write the graph here.")
    ],
) -> None:
    """Write a model as ONNX, with its encoding inside, to run it without Python."""
    from rosenblatt.export import export as write
    from rosenblatt.model.atomic import check_output
    from rosenblatt.model.model import load

    model = load(model_file)
    check_output(output, [model_file])
    proto = write(model, output)

    from rosenblatt.views.export import show_signature  # needs the extra, now known to be there

    show_signature(proto, output)
