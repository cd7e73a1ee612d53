"""All that books differ in, and the choices that well-known books make."""

from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, NamedTuple, Self

from rosenblatt.errors import RosenblattError, listing, option
from rosenblatt.neuron import Number, Perceptron, checks

RESULTS = ("last", "average", "pocket", "voted")
MOST_DEGREE = 20


class Book(NamedTuple):
    title: str
    options: dict[str, Any]


_SIGN = {"rule": "sign", "learning_rate": 1}
BOOKS = {
    "abu-mostafa": Book(
        "Abu-Mostafa, Magdon-Ismail and Lin, Learning From Data", _SIGN | {"order": "random"}
    ),
    "berkeley": Book("Berkeley CS188", {"learning_rate": 1, "bias_input": 0}),
    "duda-hart": Book("Duda, Hart and Stork, Pattern Classification", _SIGN | {"order": "batch"}),
    "fausett": Book("Fausett, Fundamentals of Neural Networks", _SIGN),
    "freund-schapire": Book(
        "Freund and Schapire, the voted perceptron", _SIGN | {"bias_input": 0, "result": "voted"}
    ),
    "hagan": Book("Hagan and others, Neural Network Design", {"learning_rate": 1}),
    "li-hang": Book("Li Hang, Statistical Learning Methods", _SIGN | {"order": "restart"}),
    "marsland": Book(
        "Marsland, Machine Learning: An Algorithmic Perspective",
        {"learning_rate": 0.25, "fires": ">", "bias_input": -1},
    ),
    "mit": Book("MIT 6.036 and 6.86x", _SIGN),
    "mitchell": Book("Mitchell, Machine Learning", {"rule": "bipolar", "fires": ">"}),
    "negnevitsky": Book(
        "Negnevitsky, Artificial Intelligence", {"threshold": 0.2, "bias_input": 0}
    ),
    "raschka": Book("Raschka, Single-Layer Neural Networks", {"rule": "bipolar"}),
    "raschka-adaline": Book(
        "Raschka's Adaline", {"rule": "delta", "learning_rate": 0.0001, "order": "batch"}
    ),
}
"""Each by its name for `book=`, with the options that differ from the defaults."""


@dataclass(frozen=True)
class Convention:
    """The parameters of `Perceptron`, and those that only a trace has."""

    rule: str = "step"
    learning_rate: Number = Fraction(1, 10)
    margin: Number = 0
    threshold: Number = 0
    fires: str = ">="
    bias_input: Number = 1
    init: Any = "zeros"
    order: str = "cyclic"
    seed: int = 0
    epochs: int | None = None
    """None allows as many as take a second or two, up to 1,000; for the delta rule, up to 10."""
    all_epochs: bool = False
    result: str = "last"
    dual: bool = False
    kernel_degree: int | None = None
    exact: bool = True

    @classmethod
    def of(cls, book: str | None = None, **options: Any) -> Self:
        """A book's choices, and over them any that are given."""
        known = [field.name for field in fields(cls)]
        if unknown := [name for name in options if name not in known]:
            raise RosenblattError(
                f"A trace has no option {listing(unknown)}. It has {listing(known, len(known))}.",
                "option",
            )
        chosen = {} if book is None else BOOKS[checks.choice(book, "book", BOOKS)].options
        return cls(**chosen | options)

    @classmethod
    def of_neuron(cls, neuron: Perceptron) -> Self:
        return cls(**{name: getattr(neuron, name) for name in (*_SHARED, "init", "seed", "epochs")})

    def __post_init__(self) -> None:
        neuron = self.neuron("zeros")
        for name in ("learning_rate", "margin", "threshold", "bias_input"):
            object.__setattr__(self, name, getattr(neuron, name))
        if not isinstance(self.init, str):
            rows, single = checks.row_or_rows(self.init, self.exact, 0, option("init"))
            object.__setattr__(self, "init", rows[0] if single else tuple(rows))
        checks.choice(self.result, "result", RESULTS)
        if self.kernel_degree is not None:
            checks.whole(self.kernel_degree, "kernel_degree", 1, MOST_DEGREE)
            object.__setattr__(self, "dual", True)
        if self.dual and (self.rule == "delta" or self.init != "zeros"):
            other = option("rule", "delta") if self.rule == "delta" else option("init")
            raise RosenblattError(
                f"{option('dual', True)} counts mistakes from a zero start, so it cannot go with "
                f"{other}.",
                "option",
            )

    @property
    def init_rows(self) -> int:
        """How many neurons `init` gives weights for; 0 if it is a name or a single row."""
        nested = not isinstance(self.init, str) and self.init and isinstance(self.init[0], tuple)
        return len(self.init) if nested else 0

    def neuron(self, init: Any, place: int = 0) -> Perceptron:
        """The neurons of a layer each take their own `place`, and so their own random weights."""
        shared = {name: getattr(self, name) for name in _SHARED}
        epochs = 1 if self.epochs is None else self.epochs
        seed = self.seed + place if place else self.seed
        return Perceptron(epochs=epochs, init=init, seed=seed, **shared)


_SHARED = ("rule", "learning_rate", "margin", "threshold", "fires", "bias_input", "order", "exact")
