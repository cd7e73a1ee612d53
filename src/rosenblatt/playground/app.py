"""The routes. Every request carries all that it needs, and is answered on a worker thread."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anyio.to_thread
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rosenblatt.errors import RosenblattError
from rosenblatt.playground import downloads, frames, letters, points, presets, runs, units, upload
from rosenblatt.playground.fields import MAX_BYTES, MAX_POINTS, Fields
from rosenblatt.playground.guard import Guard, refusal
from rosenblatt.playground.wording import said

_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_MEDIA[".svg"] = "image/svg+xml"

Work = Callable[[Request, bytes], Any]


def create_app() -> Starlette:
    catalogue = {
        "presets": presets.presets(),
        "books": runs.books(),
        "alphabet": letters.alphabet_pixels(),
        "limits": {
            "points": MAX_POINTS,
            "steps": runs.MAX_STEPS,
            "units": units.MOST,
            "bytes": MAX_BYTES,
            "examples": letters.MAX_EXAMPLES,
        },
    }
    points.load_solver()
    # Slow work has lanes of its own, so that it never holds up the quick.
    quick, tracing, reading, training = (asyncio.Semaphore(size) for size in (4, 2, 1, 1))
    routes = [
        *_static_routes(),
        _fixed("/api/catalogue", JSONResponse(catalogue).body, "application/json"),
        _post("/api/points/frame", _on_json(frames.frame), tracing),
        _post("/api/points/centre", _on_json(points.centre), quick),
        _post("/api/points/points.csv", _on_json(downloads.points_csv), tracing),
        _post("/api/points/trace.csv", _on_json(downloads.trace_csv), tracing),
        _post("/api/table", lambda request, body: upload.read(body, request.query_params), reading),
        _post("/api/letters/read", _on_json(letters.read), training),
        _post("/api/letters/model", _on_json(letters.model_file), training),
        _post("/api/letters/noise", _on_json(letters.add_noise), quick),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard)])


def _static_routes() -> list[Route]:
    """The page's files, read now: no path in a request ever reaches the disk."""
    root = Path(__file__).with_name("static")
    files = {f"/{file.relative_to(root).as_posix()}": file for file in root.rglob("*")}
    return [
        _fixed(path.removesuffix("index.html"), file.read_bytes(), _MEDIA[file.suffix])
        for path, file in files.items()
        if file.suffix in _MEDIA
    ]


def _fixed(path: str, body: bytes | memoryview, media_type: str) -> Route:
    async def endpoint(request: Request) -> Response:
        return Response(body, media_type=media_type)

    return Route(path, endpoint)


def _on_json(work: Callable[[Fields], Any]) -> Work:
    return lambda request, body: work(Fields.parse(body))


def _post(path: str, work: Work, lane: asyncio.Semaphore) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            body = bytearray()
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BYTES:
                    return refusal(f"The request is over the limit of {MAX_BYTES >> 20} MB.", 413)
            async with lane:
                if await request.is_disconnected():  # the page has moved on
                    raise ClientDisconnect
                answer = partial(_answer, work, request, bytes(body))
                return await anyio.to_thread.run_sync(answer, abandon_on_cancel=True)
        except (ClientDisconnect, asyncio.CancelledError):
            return refusal("The playground stopped before it could answer.", 503)

    return Route(path, endpoint, methods=["POST"])


def _answer(work: Work, request: Request, body: bytes) -> Response:
    try:
        result = work(request, body)
    except RosenblattError as error:
        return refusal(said(error.message), 400)
    if isinstance(result, bytes):
        return Response(result, media_type="application/octet-stream")
    return JSONResponse(result)
