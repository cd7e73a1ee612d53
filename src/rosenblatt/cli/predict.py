"""`rosenblatt predict`."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from rosenblatt.cli.options import Data, ModelFile, is_typed
from rosenblatt.errors import RosenblattError
from rosenblatt.reading.options import ReadOptions

EXAMPLES = [
    "predict penguins.model new.csv",
    "predict penguins.model new.csv --keep id -o predictions.csv",
    "predict f.model my-letter.png",
]


def predict(
    model_file: ModelFile,
    data: Data,
    reading: ReadOptions,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Copy this column to the output. Repeat for more."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the CSV here.")
    ] = None,
) -> None:
    """Give each row a prediction and a score: a table on a terminal, otherwise CSV."""
    from rosenblatt.model.atomic import check_output, replacing
    from rosenblatt.model.model import load
    from rosenblatt.views.console import show_notes
    from rosenblatt.views.predictions import show_predictions, write_predictions
    from rosenblatt.views.progress import Progress

    if output is not None and output.suffix.lower() in (".xlsx", ".json", ".jsonl", ".parquet"):
        raise RosenblattError(f"predict writes CSV, not {output.suffix}. Name a .csv file.")
    model = load(model_file)
    source = model.open(data, reading)
    on_screen = output is None and sys.stdout.isatty()
    with Progress(shown=not (on_screen or is_typed(data))) as progress:
        progress.stage("Predicting")
        answered = model.answer_batches(
            source, keep or (), lambda rows: progress.rows(rows, source)
        )
        if on_screen:
            show_predictions(model, answered)
        elif output is None:
            write_predictions(model, answered, sys.stdout)
        else:
            check_output(output, [model_file, *source.paths])
            with replacing(output) as file:
                text = io.TextIOWrapper(file, "utf-8", newline="", write_through=True)
                write_predictions(model, answered, text)
                text.detach()
    show_notes(source.notes)
