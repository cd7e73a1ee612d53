"""A local file or a pipe, gzipped or not, as bytes or as blocks of whole lines."""

import codecs
import gzip
import io
import shutil
import signal
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from rosenblatt.engine.rows import Result, ahead
from rosenblatt.errors import RosenblattError
from rosenblatt.notes import Notes

STANDARD_INPUT = "standard input"
BLOCK_BYTES = 8 * 2**20
HEAD_BYTES = 2**18
MAX_LINE_BYTES = 64 * 2**20
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


class Input:
    """A path, or standard input for None. It can be sampled any number of times, then read."""

    def __init__(self, path: Path | None, encoding: str | None = None) -> None:
        self.path = path
        self.name = STANDARD_INPUT if path is None else str(path)
        self.encoding = encoding
        self.fraction_read = 0.0
        self._pipe: IO[bytes] | None = None
        self._sampled = bytearray()
        self._drained = False
        self._copy: IO[bytes] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Another process may have another working folder."""
        return {**vars(self), "path": self.path and self.path.absolute()}

    def fresh(self) -> "Input":
        """The same file with nothing held in memory, to read here or in another process."""
        if self.path is None or not self.path.is_file():
            return self
        again = Input(self.path, self.encoding)
        again.name = self.name
        return again

    @cached_property
    def size(self) -> int:
        """Bytes on disk, or 0 for a pipe."""
        return self.path.stat().st_size if self.path and self.path.is_file() else 0

    @cached_property
    def magic(self) -> bytes:
        with self._open(sampling=True) as stream:
            return stream.read(8)

    @cached_property
    def head(self) -> str:
        """The first lines."""
        text = b""
        for block in self.blocks(Notes(), sampling=True):
            text += block
            if len(text) >= HEAD_BYTES // 2 and text.count(b"\n") >= 20:
                break
        return text.decode()

    def blocks(self, notes: Notes, *, sampling: bool = False) -> Iterator[bytes]:
        """Whole lines in UTF-8, each ending in a line feed."""
        return self.ahead(self._lines(notes, sampling), sampling)

    def ahead(self, items: Iterator[Result], sampling: bool) -> Iterator[Result]:
        """Let another thread work ahead on a long file. On a pipe, it would hold up Ctrl-C."""
        return ahead(items) if self.size > BLOCK_BYTES and not sampling else items

    def _lines(self, notes: Notes, sampling: bool) -> Iterator[bytes]:
        rest = b""
        for block in self._utf8(notes, sampling):
            if rest.endswith(b"\r") or b"\r" in block:
                block, rest = rest + block, b""
                held = b"\r" if block.endswith(b"\r") else b""  # perhaps half of a CR LF
                block = (
                    block.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + held
                )
            if end := block.rfind(b"\n") + 1:
                yield rest + memoryview(block)[:end]
                rest = b""
            rest += block[end:]
            if len(rest) > MAX_LINE_BYTES:
                raise RosenblattError(
                    f"{self.name} has a line longer than the limit of {MAX_LINE_BYTES >> 20} MB. "
                    "Put each row on a line of its own."
                )
        if rest.strip(b"\r\x1a"):
            yield rest.rstrip(b"\r\x1a") + b"\n"

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For formats that are read from their end. A pipe or gzip goes through a scratch file."""
        if self._copy is None:
            with self._open(sampling=False) as stream:
                if self.size and not isinstance(stream, gzip.GzipFile):
                    yield stream
                    return
                self._copy = tempfile.TemporaryFile()  # noqa: SIM115
                shutil.copyfileobj(stream, self._copy)
        self._copy.seek(0)
        yield self._copy

    def unreadable(self, form: str, error: BaseException) -> RosenblattError:
        cause = str(error).partition("\n")[0][:200]
        return RosenblattError(
            f"{self.name} cannot be read as {form}: {cause}. Save it again, or export it as CSV."
        )

    def _utf8(self, notes: Notes, sampling: bool) -> Iterator[bytes]:
        decoder = self._decoder(self.encoding) if self.encoding else None
        size = min(HEAD_BYTES, BLOCK_BYTES) if sampling else BLOCK_BYTES
        with self._open(sampling) as stream:
            while block := stream.read(size):
                size = min(2 * size, BLOCK_BYTES)
                if self.size and not sampling:
                    self.fraction_read = getattr(stream, "fileobj", stream).tell() / self.size
                if b"\0" not in block:
                    if decoder is None and block.isascii():
                        yield block
                        continue
                    block += stream.readline(HEAD_BYTES)  # so as not to cut a character in two
                decoder = decoder or self._decoder(self._detect(block, notes))
                yield self._decode(decoder, block)
            if decoder:
                yield self._decode(decoder, b"")

    def _detect(self, block: bytes, notes: Notes) -> str:
        import chardet

        found = chardet.detect(
            block, max_bytes=len(block), include_encodings=_ENCODINGS, compat_names=False
        )
        encoding = found["encoding"] or "utf-8"  # it is not text, as decoding will say
        if encoding == "cp1252":
            notes.remark(f"{self.name} is read as Windows-1252 text. --encoding overrules that.")
        return encoding

    def _decoder(self, encoding: str) -> codecs.IncrementalDecoder:
        try:
            "".encode(encoding)
        except LookupError:
            raise RosenblattError(
                f"--encoding {encoding!r} is not a text encoding. Try utf-8, utf-16 or cp1252."
            ) from None
        return codecs.getincrementaldecoder(encoding)()

    def _decode(self, decoder: codecs.IncrementalDecoder, block: bytes) -> bytes:
        remedy = "Name its encoding with --encoding, or save it as UTF-8 CSV."
        try:
            text = decoder.decode(block, final=not block).replace("\ufeff", "").encode()
        except UnicodeError as error:
            raise RosenblattError(f"{self.name} is not readable text: {error}. {remedy}") from None
        if b"\0" in text:
            raise RosenblattError(f"{self.name} is not readable text: it has NUL bytes. {remedy}")
        return text

    @contextmanager
    def _open(self, sampling: bool) -> Iterator[Any]:
        try:
            with ExitStack() as stack:
                raw: Any
                if self.path and self.path.is_file():
                    raw = stack.enter_context(self.path.open("rb"))
                else:
                    if self._drained:
                        raise RosenblattError(f"{self.name} can be read only once. Use a file.")
                    self._drained = not sampling
                    if self._pipe is None:
                        self._pipe = _open_pipe(self.path)
                    raw = io.BufferedReader(_Replay(self._pipe, self._sampled, sampling))
                yield gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise RosenblattError(
                f"{self.name} is a truncated or damaged gzip file. Copy it again from its source."
            ) from error
        except OSError as error:
            raise RosenblattError(f"Cannot read {self.name}: {error.strerror or error}.") from error


def _open_pipe(path: Path | None) -> IO[bytes]:
    if hasattr(signal, "siginterrupt"):  # Polars has Ctrl-C restart a read, which then waits on
        signal.siginterrupt(signal.SIGINT, True)
    pipe = path.open("rb") if path else sys.stdin.buffer
    return io.BytesIO(pipe.read()) if pipe.isatty() else pipe  # so that one Ctrl-D is enough


class _Replay(io.RawIOBase):
    """A pipe from its start: the bytes that samples took, and then the rest."""

    def __init__(self, pipe: IO[bytes], sampled: bytearray, sampling: bool) -> None:
        self._pipe, self._sampled, self._sampling = pipe, sampled, sampling
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = bytes(self._sampled[self._position : self._position + len(buffer)])
        if not data:
            data = self._pipe.read(len(buffer))
            if self._sampling:
                self._sampled += data
        self._position += len(data)
        buffer[: len(data)] = data
        return len(data)
