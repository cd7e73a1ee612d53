"""What happened on the way that the user should hear about."""

import warnings
from collections import Counter
from dataclasses import dataclass, field

from rosenblatt.errors import Message


@dataclass
class Notes:
    """Remarks say what was done; warnings say what may be wrong. Each is said once."""

    _warnings: list[Message] = field(default_factory=list)
    _remarks: list[Message] = field(default_factory=list)
    _tallies: Counter[tuple[str, bool]] = field(default_factory=Counter)

    def remark(self, text: str) -> None:
        if (message := Message(text)) not in self._remarks:
            self._remarks.append(message)

    def warn(self, text: str) -> None:
        if (message := Message(text)) not in self._warnings:
            self._warnings.append(message)

    def tally(self, what: str, count: int, warning: bool = False) -> None:
        """Add up a count across batches, to be told as "what: total"."""
        if count:
            self._tallies[what, warning] += count

    def absorb(self, other: "Notes", about: str = "") -> None:
        """Add another's notes. Counts `about` other data are kept apart from these."""
        for text in other._warnings:
            self.warn(text)
        for text in other._remarks:
            self.remark(text)
        for (what, warning), count in other._tallies.items():
            self.tally(f"{about}: {what}" if about else what, count, warning)

    def issue_warnings(self) -> None:
        """Pass the warnings on to a caller in Python."""
        for text in self.warnings:
            warnings.warn(text, stacklevel=3)

    @property
    def remarks(self) -> list[Message]:
        return self._remarks + self._totals(False)

    @property
    def warnings(self) -> list[Message]:
        return self._warnings + self._totals(True)

    def _totals(self, warnings: bool) -> list[Message]:
        tallies = self._tallies.items()
        return [Message(f"{what}: {n:,}.") for (what, kind), n in tallies if kind == warnings]
