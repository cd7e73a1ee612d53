"""Arguments and flags that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from rosenblatt.data.options import FeatureOptions, ReadOptions
from rosenblatt.engine.settings import Settings

DATA_HELP = "A file, folder, quoted glob, - for standard input, or an example such as iris."
Data = Annotated[str, typer.Argument(metavar="DATA", help=DATA_HELP, show_default=False)]
ModelFile = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A file that train saved.", show_default=False)
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_PANELS = {FeatureOptions: "What to learn", Settings: "How to learn", ReadOptions: "Reading files"}


def examples(*lines: str) -> str:
    """The end of a command's help."""
    return "\n".join(["Examples:", *(f"  rosenblatt {line}" for line in lines)])


def with_tidy_help(kind: type) -> Any:
    """Typer shows `<bool>` after a flag, as if it took a value, and cuts long aliases short."""

    class Tidy(kind):
        def format_help(self, context: Any, formatter: Any) -> None:
            for option in self.get_params(context):
                if getattr(option, "is_flag", False):
                    option.metavar = ""
                option.opts = option.opts[:1] + [each for each in option.opts[1:] if len(each) == 2]
            super().format_help(context, formatter)

    return Tidy


def flags_of(options: FeatureOptions | ReadOptions) -> list[str]:
    """The flags that would give these options, for suggesting a further command."""
    words, usual = [], type(options)()
    for field in dataclasses.fields(options):
        value, name = getattr(options, field.name), field.name.replace("_", "-")
        flag = field.metadata.get("flags", [f"--{name}"])[0]
        if value == getattr(usual, field.name):
            continue
        if isinstance(value, bool):
            words.append(flag if value else f"--no-{name}")
        else:
            for each in value if isinstance(value, list) else [value]:
                words += [flag, str(each)]
    return words


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each parameter that is an options dataclass into one flag for each of its fields."""
    declared = inspect.signature(command, eval_str=True).parameters.values()
    groups = {each.name: each.annotation for each in declared if each.annotation in _PANELS}
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in declared]
    parameters = [each for each in parameters if each.name not in groups]
    for group in groups.values():
        parameters += [_flag(field, _PANELS[group]) for field in dataclasses.fields(group)]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            values = {field: given.pop(field.name) for field in dataclasses.fields(group)}
            given[name] = group(
                **{
                    field.name: field.metadata.get("parse", lambda same: same)(value)
                    for field, value in values.items()
                    if value is not None
                }
            )
        command(**given)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _flag(field: dataclasses.Field[Any], panel: str) -> inspect.Parameter:
    """Metadata gives `help`, and may give `metavar`, `flags` and a function to `parse` the text."""
    about = field.metadata
    default = None if field.default is dataclasses.MISSING else field.default
    option = typer.Option(
        *about.get("flags", ()),
        help=about["help"],
        metavar=about.get("metavar"),
        rich_help_panel=panel,
        show_default=default is not None,
    )
    kind = str if "parse" in about else field.type
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[kind, option],
    )
