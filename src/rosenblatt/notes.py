"""What happened on the way that the user should hear about."""

import warnings
from collections import Counter
from dataclasses import dataclass, field

from rosenblatt.errors import Message


@dataclass
class Notes:
    """Remarks say what was done; warnings say what may be wrong. Each is said once."""

    warnings: list[Message] = field(default_factory=list)
    _remarks: list[Message] = field(default_factory=list)
    _tallies: Counter[str] = field(default_factory=Counter)

    def remark(self, text: str) -> None:
        if (message := Message(text)) not in self._remarks:
            self._remarks.append(message)

    def warn(self, text: str) -> None:
        if (message := Message(text)) not in self.warnings:
            self.warnings.append(message)

    def tally(self, what: str, count: int) -> None:
        """Add up a count across batches, to be remarked on as "what: total"."""
        if count:
            self._tallies[what] += count

    def absorb(self, other: "Notes", about: str = "") -> None:
        """Add another's notes. Counts `about` other data are kept apart from these."""
        for text in other.warnings:
            self.warn(text)
        for text in other._remarks:
            self.remark(text)
        for what, count in other._tallies.items():
            self.tally(f"{about}: {what}" if about else what, count)

    def issue_warnings(self) -> None:
        """Pass the warnings on to a caller in Python."""
        for text in self.warnings:
            warnings.warn(text, stacklevel=3)

    @property
    def remarks(self) -> list[Message]:
        tallies = [Message(f"{what}: {count:,}.") for what, count in self._tallies.items()]
        return self._remarks + tallies
