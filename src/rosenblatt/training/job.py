"""All that was asked of one run of training."""

from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any, Protocol

from rosenblatt.engine.history import Epoch
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import RosenblattError
from rosenblatt.model.model import Model
from rosenblatt.reading.options import FeatureOptions, ReadOptions
from rosenblatt.reading.source import Source


class Watcher(Protocol):
    """Hears how a run is going."""

    def stage(self, name: str) -> None: ...

    def rows(self, count: int, source: Source) -> None: ...

    def epoch(self, last: Epoch, rows: int, epochs_left: int) -> None: ...


class _Unwatched:
    def stage(self, *_: Any, **__: Any) -> None:
        pass

    rows = epoch = stage


@dataclass(frozen=True)
class Job:
    """`train` documents the fields."""

    reading: ReadOptions
    features: FeatureOptions
    settings: Settings
    cv: int | None = None
    test: Any = None
    start_from: Model | None = None
    checkpoint: Path | None = None
    resume: bool = False
    workers: int | None = None
    scheduler: Any = None
    output: Path | None = None
    """Where the model will be saved, which must not be one of the inputs."""
    watcher: Watcher = field(default_factory=_Unwatched)

    def __post_init__(self) -> None:
        if self.cv is not None and not (isinstance(self.cv, Integral) and self.cv >= 2):
            raise RosenblattError(f"--cv needs 2 or more folds, not {self.cv!r}.")
        if self.workers is not None and not (
            isinstance(self.workers, Integral) and self.workers > 0
        ):
            raise RosenblattError(f"--workers needs 1 or more processes, not {self.workers!r}.")
        if self.workers is not None and self.scheduler is not None:
            raise RosenblattError("--workers starts a cluster and --scheduler joins one: give one.")
        if self.resume and self.checkpoint is None:
            raise RosenblattError(
                "--resume needs the same -o MODEL (in Python, checkpoint=) as the run that stopped."
            )
        if self.start_from is not None:
            if self.cv is not None:
                raise RosenblattError("--cv cannot be used with --from. Use --test FILE.")
            fixed = FeatureOptions(augment=self.features.augment)
            if self.features != fixed:
                raise RosenblattError(
                    "--from keeps the model's target and columns. Leave out the flags that choose "
                    "them, or train afresh."
                )

    def forget_checkpoint(self) -> None:
        if self.checkpoint is not None:
            self.checkpoint.unlink(missing_ok=True)
