"""A trace for a terminal, a spreadsheet, a handout or a program."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TextIO

import polars as pl
from rich.cells import cell_len
from rich.padding import Padding
from rich.text import Text

from rosenblatt.neuron import Step
from rosenblatt.tracing import Trace, for_json, formula, line_equation, spell
from rosenblatt.tracing.table import Table
from rosenblatt.views.console import count, out, safe, say
from rosenblatt.views.spreadsheet import write_csv

_FIRST, _LAST = 32, 16
"""How many steps, and how many epochs' mistakes, a terminal shows at each end."""
_LONGEST_HEADING = 6
_MOST_LISTED = 24
_UPDATE = "bold yellow"


@dataclass(frozen=True)
class TraceView:
    trace: Trace
    table: Table

    def show(self, everything: bool) -> None:
        short = out.is_terminal and not everything
        for sentence in self._opening(short):
            say(sentence)
        say("A * marks an update. Each row shows the weights after its step.", "dim")
        out.print()
        steps: list[Step | None] = [*self.trace.steps]
        if short and len(steps) > _FIRST + _LAST + 8:
            steps[_FIRST:-_LAST] = [None]
        self._show_steps(steps, short)
        out.print()
        verdict, *rest = self._closing(short)
        say(verdict, "bold")
        for sentence in rest:
            say(sentence)

    def write_csv(self, stream: TextIO) -> None:
        headings = ["epoch", *self.table.inputs, *self._headings[len(self._symbols) + 1 :]]
        for at, name in enumerate(headings):  # an input may be called "sum" too
            while name in headings[:at] or (
                0 < at <= len(self._symbols) and name in headings[at + 1 :]
            ):
                name = headings[at] = f"{name}_"
        cells = [self._cells(step) for step in self.trace.steps]
        write_csv(pl.DataFrame(cells, headings, orient="row"), stream, header=True)

    def write_markdown(self) -> None:
        rows = [list(map(_escaped, self._headings)), ["--:"] * len(self._headings), self._start]
        for step in self.trace.steps:
            cells, moved = self._cells(step), -len(step.weights) - 2
            if step.error:
                cells[moved:] = [f"**{cell}**" for cell in cells[moved:]]
            rows.append(cells)
        grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        before, after = (map(_escaped, each) for each in (self._opening(), self._closing()))
        print(*before, grid, *after, sep="\n\n")

    def to_json(self) -> dict[str, Any]:
        trace, neuron = self.trace, self.trace.neuron
        return {
            "inputs": self.table.inputs,
            "target": self.table.target,
            "classes": self.table.labels,
            "start": _plain((*trace.start.weights, trace.start.bias_weight)),
            "steps": [
                dict(zip(step._fields[:-2], _plain(step[:-2]), strict=True)) for step in trace.steps
            ],
            "weights": _plain(tuple(neuron.weights)),
            "bias": for_json(neuron.bias),
            "epochs": trace.epochs,
            "errors": neuron.errors,
            "stop_reason": trace.stop_reason,
            "repeats_epoch": trace.repeats,
            "formula": formula(neuron, self.table.inputs),
            "line": self._line(self.table.inputs),
        }

    # The table.

    @cached_property
    def _symbols(self) -> list[str]:
        """The inputs' names where they are short words, or else x1, x2, ..."""
        names = self.table.inputs
        if all(name[:1].isalpha() and cell_len(safe(name)) <= _LONGEST_HEADING for name in names):
            return names
        return [f"x{at + 1}" for at in range(len(names))]

    @cached_property
    def _headings(self) -> list[str]:
        weights = [f"w{at + 1}" for at in range(len(self._symbols))]
        bias = "bias" if self.trace.neuron.bias_input == 1 else "w0"
        return ["epoch", *self._symbols, "sum", "output", "target", "error", *weights, bias]

    @property
    def _start(self) -> list[str]:
        weights = *self.trace.start.weights, self.trace.start.bias_weight
        return ["start", *[""] * (len(self._symbols) + 4), *map(spell, weights)]

    def _cells(self, step: Step) -> list[str]:
        sums = map(spell, (*step.inputs, step.weighted_sum))
        answers = map(str, (step.output, step.target, step.error))
        return [str(step.epoch), *sums, *answers, *map(spell, (*step.weights, step.bias_weight))]

    def _show_steps(self, steps: list[Step | None], short: bool) -> None:
        """The widest layout that fits: roomy, tight, or with the weights on lines of their own."""
        inputs, headings = len(self._symbols), list(map(safe, self._headings))
        rows = [self._start, *(self._cells(step) if step else [] for step in steps)]
        tight = [*headings[: inputs + 2], "out", "want", "err", *headings[inputs + 5 :]]
        lines = _aligned([headings, *rows], "  ")
        if not _fit(lines):
            lines = _aligned([tight, *rows], " ")
        below = not _fit(lines)
        if below:
            numbers = ["row", "", *(str(step.row + 1) if step else "" for step in steps)]
            kept = zip([headings, *rows], numbers, strict=True)
            few = [row and [row[0], n, *row[inputs + 1 : inputs + 5]] for row, n in kept]
            lines = _aligned(few, " ")
        _print(lines[0], "bold")
        for line, row, step in zip(lines[1:], rows, [None, *steps], strict=True):
            if not row:
                hidden = len(self.trace.steps) - _FIRST - _LAST
                say(f"... {hidden:,} more steps; --all shows them", "dim")
                continue
            if step and step.row == 0 and step.epoch > 1:
                _print("")
            updated = bool(step and step.error)
            _print(f"{line} *" if updated else line, _UPDATE if updated else "")
            if below and (updated or not step):
                weights = _listed(row[inputs + 5 : -1], short)
                text = Text(f"w = {weights}; {headings[-1]} = {row[-1]}")
                out.print(Padding.indent(text, 6))

    # The words.

    def _opening(self, short: bool = False) -> Iterator[str]:
        table, neuron = self.table, self.trace.neuron
        bias_input = spell(neuron.bias_input)
        constant = {"1": "", "0": "; no bias"}.get(bias_input, f"; bias = {bias_input}·w0")
        yield (
            f"{table.name}: {count(len(table.rows), 'row')}, target {table.target!r}. "
            f"Output 1 when sum {neuron.fires} {spell(neuron.threshold)}; "
            f"learning rate {spell(neuron.learning_rate)}{constant}."
        )
        if self._symbols != table.inputs:
            pairs = [" = ".join(pair) for pair in zip(self._symbols, table.inputs, strict=True)]
            yield f"Inputs: {_listed(pairs, short, '; ')}."
        if table.labels != ["0", "1"]:
            yield f"Target 1 is {table.labels[1]!r} and 0 is {table.labels[0]!r}."

    def _closing(self, short: bool = False) -> Iterator[str]:
        trace, neuron = self.trace, self.trace.neuron
        effort = f"{count(trace.epochs, 'epoch')} and {count(sum(neuron.errors), 'update')}"
        if trace.stop_reason == "converged":
            yield f"Converged after {effort}."
        elif trace.stop_reason == "cycle":
            then = f"after epoch {trace.repeats}" if trace.repeats else "at the start"
            yield f"A cycle, after {effort}."
            yield f"The weights are as they were {then}, so this would go on for ever."
        else:
            yield f"Not converged after {effort}. --epochs allows more."
        errors = list(map(str, neuron.errors))
        if short and len(errors) > 2 * _LAST:
            errors[_LAST:-_LAST] = ["..."]
        yield f"Mistakes per epoch: {', '.join(errors)}"
        if short and len(self._symbols) > _MOST_LISTED:
            yield "--all shows the rule."
            return
        rule = "Rule" if neuron.converged else "Last rule"
        yield f"{rule}: output 1 when {formula(neuron, self._symbols)}"
        if len(self._symbols) == 2:
            yield f"Line: {self._line(self._symbols) or 'none, since both weights are 0'}"

    def _line(self, names: list[str]) -> str | None:
        neuron = self.trace.neuron
        if len(names) != 2:
            return None
        return line_equation(neuron.weights, neuron.bias - neuron.threshold, names)


def _aligned(rows: list[list[str]], gap: str) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*filter(None, rows), strict=True)]
    padded = (zip(row, widths, strict=False) for row in rows)
    return [gap.join(" " * (n - cell_len(cell)) + cell for cell, n in row) for row in padded]


def _fit(lines: list[str]) -> bool:
    return not out.is_terminal or cell_len(lines[0]) + len(" *") <= out.width


def _print(line: str, style: str = "") -> None:
    if out.is_terminal:
        out.print(line.rstrip(), style=style, soft_wrap=True)
    else:  # Rich takes many times as long over a line as the neuron does
        print(line.rstrip())


def _listed(items: list[str], short: bool, between: str = ", ") -> str:
    return between.join([*items[:_MOST_LISTED], "..."] if short and items[_MOST_LISTED:] else items)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value if isinstance(value, int) else for_json(value)


def _escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<|&~$#@]|^[-+>]|(?<=\w)[.:](?=[a-z/])", r"\\\g<0>", safe(text))
