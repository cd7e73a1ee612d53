"""The library's messages as the page says them: an option is a control, never a flag."""

from typing import Any

from rosenblatt.errors import Message

_CONTROLS = {
    "target": "Label column",
    "positive": "Fire for",
    "decimal": "Decimal mark",
    "separator": "Separator",
    "header": "First row",
    "encoding": "Encoding",
    "sheet": "Sheet",
    "learning_rate": "Learning rate",
    "threshold": "Threshold",
}


def said(message: Message) -> str:
    """
    >>> from rosenblatt.errors import option
    >>> said(Message(f"Lower {option('learning_rate')}, or use {option('missing', '?')}."))
    'Lower “Learning rate”, or use “missing” (an option of the command).'
    """
    return message.spelt(_as_control)


def _as_control(name: str, value: tuple[Any, ...]) -> str:
    if name == "decimal" and value:
        return "“Point”" if value[0] == "." else "“Comma”"
    if name in _CONTROLS:
        return f"“{_CONTROLS[name]}”"
    return f"“{name.replace('_', ' ')}” (an option of the command)"
