"""The library's working of a step, cut to fit beside the plot."""

from typing import Any

from rosenblatt.neuron.loop import Step
from rosenblatt.playground.runs import Run
from rosenblatt.tracing import Convention, Working, spell

_LONGEST = 110
"""Characters. A sum over many units or a whole batch is shown by its formula and its value."""
_SIGNS = {">=": "≥", "<=": "≤"}


def outcome(visit: Step | None, convention: Convention) -> str:
    if visit is None:
        return ""
    verdict = "Right" if visit.output == visit.target else "Wrong"
    if convention.order == "batch":
        return f"{verdict}: {'the batch is applied' if visit.updated else 'no change yet'}"
    return f"{verdict}: {'the weights move' if visit.updated else 'no change'}"


def test(convention: Convention) -> str:
    """The question that the neuron asks of its sum."""
    sign = ">" if convention.rule == "sign" else convention.fires
    return _typeset(f"sum {sign} {spell(float(convention.threshold), 3)}?")


def lines(run: Run, step: int) -> list[dict[str, Any]]:
    """The rule in words at the start, and afterwards the step's point and its arithmetic."""
    if not step:
        return [_line(Working("rule", "", "", ""), " ".join(run.trace.statement))]
    visit, scatter = run.steps[step - 1], run.setup.scatter
    place = ", ".join(spell(float(value), 6) for value in scatter.places[visit.row])
    noun = "y" if run.setup.convention.rule == "sign" else "target"
    point = _line(
        Working("point", "", "", str(visit.target)),
        f"({place}), number {visit.row + 1:,}, has {noun} ",
    )
    worked = [_line(each) for each in run.trace.working(step - 1)]
    return [point | {"colour": scatter.colours[visit.row]}, *worked]


def _line(working: Working, words: str = "") -> dict[str, Any]:
    name, formula, numbers, value = (
        _typeset(part) if len(part) <= _LONGEST else "" for part in working
    )
    numbers = numbers.replace("·", " × ") + " = " * bool(numbers and value)  # 0.3·2.2 reads badly
    return {"name": name, "formula": formula, "numbers": _typeset(words) + numbers, "value": value}


def _typeset(text: str) -> str:
    for typed, printed in _SIGNS.items():
        text = text.replace(typed, printed)
    return text.replace("-", "−")
