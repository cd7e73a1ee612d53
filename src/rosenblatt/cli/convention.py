"""The flags that say which book's perceptron is meant."""

from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any

from rosenblatt.errors import RosenblattError, option
from rosenblatt.neuron.checks import STARTS
from rosenblatt.tracing import BOOKS, Convention
from rosenblatt.tracing.wording import read_number

_NUMBERS = ("learning_rate", "margin", "threshold", "bias_input")


def _flag(metavar: str | None, text: str, *flags: str) -> Any:
    return field(default=None, metadata={"metavar": metavar, "help": text, "flags": flags})


@dataclass(frozen=True)
class ConventionFlags:
    """None leaves it to the book, or to the default."""

    book: str | None = _flag("NAME", f"Set a book's flags: {', '.join(BOOKS)}.")
    rule: str | None = _flag("NAME", "step (the default), bipolar, sign or delta.")
    learning_rate: str | None = _flag("NUMBER", "Such as 1, 0.25 or 1/3. A trace's default is 0.1.")
    margin: str | None = _flag("NUMBER", "The sign rule updates when y·sum is at most this.")
    threshold: str | None = _flag("NUMBER", "What the sum is compared with, in place of 0.")
    fires: str | None = _flag('">="|">"', "Fire at the threshold (the default), or only above.")
    bias_input: str | None = _flag("NUMBER", "The constant input, in place of 1; 0 for no bias.")
    init: str | None = _flag(
        "WEIGHTS",
        "zeros, random (-0.5 to 0.5), uniform (0 to 0.99), or the weights and then the bias "
        "weight, with ; between neurons.",
    )
    order: str | None = _flag("NAME", "cyclic (the default), restart, random or batch.")
    result: str | None = _flag("NAME", "Report the last, average, pocket or voted weights.")
    dual: bool | None = _flag(None, "Count each row's updates, on the Gram matrix.", "--dual")
    kernel_degree: int | None = _flag("D", "The dual form with the kernel (1 + x·z)^D.")
    seed: int | None = _flag("N", "Chooses all that is random.")

    @property
    def options(self) -> dict[str, Any]:
        """Those that were given, as `trace` takes them in Python."""
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        options = {name: value for name, value in given.items() if value is not None}
        options |= {name: _number(options[name], name) for name in _NUMBERS if name in options}
        if self.init is not None and self.init not in STARTS:
            rows = [row.replace(",", " ").split() for row in self.init.strip("; ").split(";")]
            numbers = [[_number(each, "init") for each in row] for row in rows]
            options["init"] = numbers if numbers[1:] else numbers[0]
        return options

    def convention(self, **more: Any) -> Convention:
        return Convention.of(**self.options, **more)


def _number(text: str, name: str) -> Fraction:
    if (number := read_number(text)) is None:
        words = "zeros, random, uniform, or numbers" if name == "init" else "numbers"
        raise RosenblattError(
            f"{option(name)} takes {words} such as 1, -0.25 or 1/3, not {text!r}.", "option"
        )
    return number
