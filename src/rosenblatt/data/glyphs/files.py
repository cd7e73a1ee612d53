"""Which files hold pictures, and what their folders say about their labels."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from rosenblatt.data.glyphs import idx, text
from rosenblatt.errors import RosenblattError, listing
from rosenblatt.notes import Notes

FORMATS = ("glyphs", "image", "idx")

_IMAGE_SUFFIX = re.compile(r"(?i)\.(png|jpe?g|jfif|bmp|p[bgpn]m|gif|tiff?|webp|heic|avif)")
_IMAGE_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|BM.{4}\0{4}|P[1-6]\s*\n[#\d]",
    re.DOTALL,
)
_SYSTEM = re.compile(r"(?is)\..*|.*~|(eh)?thumbs\.db|desktop\.ini|__MACOSX|icon\r|@eaDir")


@dataclass(frozen=True)
class File:
    path: Path
    format: str
    label: str | None = None


def format_of(path: Path, *, certain: bool = False) -> str | None:
    """One of `FORMATS`, or None. With `certain`, text that might be a table is not glyphs."""
    try:
        with path.open("rb") as opened:
            start = opened.read(4096)
    except OSError as error:
        raise RosenblattError(f"Cannot read {path}: {error.strerror}.") from error
    if idx.dimensions(start):
        return "idx"
    if _IMAGE_START.match(start) or _IMAGE_SUFFIX.fullmatch(path.suffix):
        return "image"
    # Glyph marks are ASCII, so this tells the kind of text in any encoding.
    marks = start.replace(b"\0", b"").decode("utf-8-sig", "ignore")
    is_glyphs = text.can_only_be_glyphs if certain else text.resembles_glyphs
    return "glyphs" if is_glyphs(marks) else None


def recognises(path: Path) -> bool:
    """Whether a file holds pictures, or a folder holds mostly such files."""
    files = list(islice(_walk(path), 30)) if path.is_dir() else [path]
    formats = [format_of(file, certain=True) for file in files if file.is_file()]
    return formats.count(None) < len(formats) - formats.count(None)


def find_files(paths: list[Path], format: str | None, notes: Notes) -> list[File]:
    """The picture files among and under `paths`, each with the label that its place gives it."""
    if format is not None and format not in FORMATS:
        raise RosenblattError(f"--format {format} is not for pictures. Use {listing(FORMATS)}.")
    # A glob such as letters/*/*.png or letters/* names the classes, not the folder above them.
    folders = {path if path.is_dir() else path.parent for path in paths}
    files = []
    for path in paths:
        label = (
            (path if path.is_dir() else path.parent).resolve().name if len(folders) > 1 else None
        )
        if path.is_dir():
            files += _in_folder(path, format, label, notes)
        elif len(paths) == 1 or not _SYSTEM.fullmatch(path.name):
            files.append(File(path, format or format_of(path) or "glyphs", label))
    files = [file for file in files if not _holds_labels(file)] or files
    if len(files) > 1 and all(not file.label and len(file.path.stem) == 1 for file in files):
        return [replace(file, label=file.path.stem) for file in files]
    return files


def _in_folder(folder: Path, format: str | None, label: str | None, notes: Notes) -> list[File]:
    files, others = [], []
    for path in _walk(folder):
        first, *rest = path.relative_to(folder).parts
        if found := format or format_of(path):
            files.append(File(path, found, first if rest else label))
        else:
            others.append(path.relative_to(folder))
    if not files:
        raise RosenblattError(f"{folder} holds no images or text glyphs. Check the folder's name.")
    if others:
        notes.warn(f"Left out of {folder}, being neither images nor glyphs: {listing(others)}.")
    sets = [file.path.name for file in files if file.format == "idx" and not _holds_labels(file)]
    if len(sets) > 1:
        raise RosenblattError(
            f"{folder} holds several sets of pictures, such as training and test: "
            f"{listing(sets)}. Name the one to read."
        )
    return files


def _holds_labels(file: File) -> bool:
    if file.format != "idx":
        return False
    with file.path.open("rb") as opened:
        return idx.dimensions(opened.read(4096)) == 1


def _walk(folder: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Files in sorted path order, without hidden and system ones. Links are followed."""
    real = os.path.realpath(folder)
    if real in above:
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise RosenblattError(f"Cannot read {folder}: {error.strerror}.") from error
    for path in entries:
        if _SYSTEM.fullmatch(path.name):
            continue
        if path.is_dir():
            yield from _walk(path, above | {real})
        elif path.is_file() or not path.exists():
            yield path
