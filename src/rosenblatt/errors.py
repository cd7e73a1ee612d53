"""The one error that Rosenblatt raises for input it cannot use."""

from collections.abc import Iterable


class RosenblattError(ValueError):
    """Bad data, options or model file. The message gives the place, the cause and the remedy."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote a few names for a message.

    >>> listing("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def missing_extra(extra: str, purpose: str) -> RosenblattError:
    return RosenblattError(
        f"{purpose} needs the '{extra}' extra. In your clone of Rosenblatt, run: "
        f'pip install ".[{extra}]"'
    )
