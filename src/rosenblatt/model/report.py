"""How a model was trained. It is saved with the model, and is what `train --json` prints."""

from dataclasses import dataclass, field
from typing import Any

from rosenblatt.errors import Message


@dataclass
class Report:
    data: str
    rows: int
    features: int
    target: str
    ignored: dict[str, str]
    """The columns left out, each with the reason."""
    classes: list[str]
    settings: dict[str, Any]
    """The estimator's parameters, under their Python names."""
    epochs: int
    stop_reason: str
    history: dict[str, list[int]]
    """Lists `epoch`, `mistakes` and `updates`. A long run keeps evenly spaced epochs."""
    training_accuracy: float
    baseline_accuracy: float
    extra_rows: int = 0
    """Damaged copies of glyphs, trained on but not counted in `rows`."""
    earlier_rows: int = 0
    """The rows behind the model that this one went on from."""
    cv_accuracies: list[float] = field(default_factory=list)
    cv_accuracy: float | None = None
    test_accuracy: float | None = None
    test_rows: int | None = None
    notes: list[Message] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)
