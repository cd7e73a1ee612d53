"""What `predict` prints: a table on a terminal, CSV anywhere else."""

from collections.abc import Iterable
from typing import TextIO

import polars as pl

from rosenblatt.model.model import Answers, Model
from rosenblatt.reading.source import Batch
from rosenblatt.views.console import out, safe, say, table
from rosenblatt.views.spreadsheet import write_csv

MOST_ROWS_SHOWN = 1000
_COLUMNS = ("prediction", "score")

Answered = Iterable[tuple[Batch, Answers]]


def write_predictions(model: Model, answered: Answered, stream: TextIO) -> None:
    header = True
    for batch, answers in answered:
        write_csv(_frame(model, batch, answers), stream, header=header)
        header = False
    if header:
        write_csv(pl.DataFrame(schema=_COLUMNS), stream, header=True)


def show_predictions(model: Model, answered: Answered) -> None:
    rows, shown = 0, None
    for batch, answers in answered:
        room, rows = max(0, MOST_ROWS_SHOWN - rows), rows + len(batch)
        if not room:
            continue
        if model.encoding.kind == "glyphs":
            from rosenblatt.views import glyphs

            glyphs.show_predictions(model, batch.take(slice(room)), answers)
            continue
        frame = _frame(model, batch, answers).head(room)
        shown = shown or table(left=[batch.unit, *frame.columns[:-1]], right=["score"])
        for line, (*cells, score) in zip(batch.lines, frame.iter_rows(), strict=False):
            shown.add_row(str(line), *(safe(cell or "") for cell in cells), f"{score:,.3f}")
    if shown is not None:
        out.print(shown)
        first, second = model.classes.names[:2]
        meaning = (
            f"above 0 is {second}, else {first}"
            if len(model.bias) == 1
            else "the lead over the runner-up"
        )
        say(f"The score is a distance from the boundary, not a probability: {meaning}.", "dim")
    if rows > MOST_ROWS_SHOWN:
        say(f"These are the first {MOST_ROWS_SHOWN:,} of {rows:,} rows. Add -o FILE for them all.")


def _frame(model: Model, batch: Batch, answers: Answers) -> pl.DataFrame:
    labels = pl.Series("prediction", model.answer_names).gather(answers.guess)
    frame = pl.DataFrame([labels, pl.Series("score", answers.score, nan_to_null=True)])
    if batch.kept is None or not batch.kept.width:
        return frame
    kept = batch.kept.rename({name: f"{name} (kept)" for name in _COLUMNS}, strict=False)
    return kept.hstack(frame)
