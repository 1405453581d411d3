"""Small files that several processes read and write."""

import hashlib
import os
from pathlib import Path


def file_name(*key: str) -> str:
    """A name for the key that is safe on every file system."""
    return hashlib.sha256("\0".join(key).encode(errors="surrogatepass")).hexdigest()[:24]


def write_atomically(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new, never a part."""
    from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_fixed

    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_suffix(f".{os.urandom(6).hex()}.tmp")
    # Windows refuses to replace a file while another process reads it.
    patiently = Retrying(
        retry=retry_if_exception_type(PermissionError),
        stop=stop_after_attempt(10),
        wait=wait_fixed(0.02),
        reraise=True,
    )
    try:
        temporary.write_bytes(content)
        patiently(os.replace, temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
