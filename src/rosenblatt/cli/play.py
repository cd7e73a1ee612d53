"""`rosenblatt play`."""

from contextlib import suppress
from typing import Annotated

import typer

EXAMPLES = ["play", "play --port 8000 --no-browser"]


def play(
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="N", help="Listen here, not on 1958 or any free port."
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Open the playground: place points, step the neuron, draw a letter.

    It works offline, and only this computer can reach it.
    """
    with suppress(KeyboardInterrupt):
        from rosenblatt.playground.server import serve

        serve(port, browser)
