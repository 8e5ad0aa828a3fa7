"""The age format as streams. `pyrage` pumps a whole file in one call, so it runs in a thread, behind a pipe."""

import io
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import pyrage
from pyrage.x25519 import Identity, Recipient

from kb_assets.errors import KbError

_SIGNATURE = b"age-encryption.org/v1\n"
_BLOCK = 1 << 20
_TAIL = 1 << 17  # More than a ZIP reader looks back for the list of members.


def is_encrypted(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


class _Watched:
    """Keeps a failed write's error. `pyrage` drops that of its last write, and would call a cut file whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.error: OSError | None = None

    def write(self, data: bytes) -> int:
        try:
            return self._file.write(data)
        except OSError as error:
            self.error = error
            raise

    def flush(self) -> None:
        """The file's owner flushes it, and sees the error."""


@contextmanager
def encrypting(file: IO[bytes], recipients: list[Recipient]) -> Iterator[IO[bytes]]:
    """Yield a stream whose bytes reach `file` encrypted."""
    (source, sink), watched = _pipe(), _Watched(file)

    def pump() -> None:
        with source:
            pyrage.encrypt_io(source, watched, recipients)

    with ThreadPoolExecutor(1) as thread:
        pumping = thread.submit(pump)
        with suppress(BrokenPipeError), sink:  # The pump has stopped, and knows the cause.
            yield sink
    if watched.error:
        raise watched.error
    pumping.result()


@contextmanager
def _decrypting(file: IO[bytes], identities: list[Identity]) -> Iterator[IO[bytes]]:
    """Yield the plain bytes from the start. A damaged file ends early, and fails when the block does."""
    source, sink = _pipe()

    def pump() -> None:
        with sink:
            pyrage.decrypt_io(file, sink, identities)

    file.seek(0)
    with ThreadPoolExecutor(1) as thread:
        pumping = thread.submit(pump)
        with source:
            yield source
    with suppress(BrokenPipeError):  # The reader had enough.
        pumping.result()


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


class Decrypted(io.RawIOBase):
    """An encrypted file as a ZIP reader needs it, with no plain copy. Opening it authenticates all of it.

    The end is kept in memory. Any other step back decrypts again from the start, where the small members are.
    """

    def __init__(self, file: IO[bytes], identities: list[Identity]) -> None:
        self._file, self._identities = file, identities
        self._pass = ExitStack()
        self._stream: IO[bytes] | None = None
        self._size = self._position = self._streamed = 0
        self._tail = b""
        try:
            with _decrypting(file, identities) as stream:
                while block := stream.read(_BLOCK):
                    self._size += len(block)
                    self._tail = (self._tail + block)[-_TAIL:]
        except pyrage.DecryptError as error:
            if "No matching keys" not in str(error):
                raise
            raise KbError(
                "wrong_backup_key",
                "No key in the key file opens this backup, or its first lines are damaged; nothing was changed. "
                "Give --key a file with the key that was in use when it was made.",
            ) from None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)
        place = self._position - (self._size - len(self._tail))
        data = self._tail[place : place + len(view)] if place >= 0 else self._from_stream(len(view))
        view[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _from_stream(self, size: int) -> bytes:
        if not self._stream or self._streamed > self._position:
            self._pass.close()
            self._stream = self._pass.enter_context(_decrypting(self._file, self._identities))
            self._streamed = 0
        while skipped := self._stream.read(min(_BLOCK, self._position - self._streamed)):
            self._streamed += len(skipped)
        data = self._stream.read(size)
        self._streamed += len(data)
        return data

    def close(self) -> None:
        self._pass.close()
        super().close()
