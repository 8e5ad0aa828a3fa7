"""The 64-bit hash that stands for a text wherever the text itself must not be."""

import hashlib


def hash64(text: str) -> int:
    """Signed, so that it fits a `bigint`."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
