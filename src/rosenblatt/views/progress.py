"""A live line on the terminal's standard error. Pipes and logs get nothing."""

import time
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from rosenblatt.reading.source import Source
from rosenblatt.views.console import count, err

if TYPE_CHECKING:
    from rosenblatt.engine.history import Epoch


class Progress:
    def __init__(self, shown: bool = True) -> None:
        self._spinner = Spinner("dots" if err.encoding.startswith("utf") else "line")
        self._live = Live(self._spinner, console=err, transient=True, redirect_stdout=False)
        self._shown = shown and err.is_terminal
        self._part = ""
        self.stage("Starting")

    def __enter__(self) -> Self:
        if self._shown:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def part(self, name: str) -> None:
        """Name what the next stages belong to."""
        self._part = name

    def stage(self, name: str) -> None:
        name = f"{self._part}: {name.lower()}" if self._part else name
        self._stage, self._started, self._rows = name, time.monotonic(), 0
        self._first_epoch: tuple[int, float] | None = None
        self._spinner.text = Text(name)

    def rows(self, count: int, source: Source) -> None:
        self._rows += count
        seconds, done = max(time.monotonic() - self._started, 1e-3), source.fraction_read
        left = [f"{_clock(seconds * (1 - done) / done)} left"] if 0 < done < 1 else []
        self._show(f"{self._rows:,} rows", f"{self._rows / seconds:,.0f} rows/s", *left)

    def epoch(self, last: "Epoch", rows: int, epochs_left: int) -> None:
        """`epochs_left` assumes that no further epoch makes progress."""
        now = time.monotonic()
        first, since = self._first_epoch = self._first_epoch or (last.epoch, now)
        parts = [
            f"epoch {last.epoch:,}",
            count(last.mistakes, "mistake"),
            _clock(now - self._started),
        ]
        if last.epoch > first and now > since:
            each = (now - since) / (last.epoch - first)
            parts += [f"{rows / each:,.0f} rows/s", f"about {_clock(each * epochs_left)} left"]
        self._show(*parts)

    def _show(self, *parts: str) -> None:
        self._spinner.text = Text(f"{self._stage}: {', '.join(parts)}")


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds))).removeprefix("0:")
