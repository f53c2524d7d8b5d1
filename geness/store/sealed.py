"""A file that says what it is and shows whether it is whole: a line with its format and checksum, then its body."""

import zlib


def sealed(format_name: str, body: bytes) -> bytes:
    return f"{format_name} {zlib.crc32(body):08x}\n".encode() + body


def unsealed(format_name: str, content: bytes) -> bytes | None:
    """Returns the body of a sealed file, or None if it is damaged or of another format."""
    body = content.partition(b"\n")[2]
    return body if sealed(format_name, body) == content else None


def is_whole(content: bytes) -> bool:
    """Whether a sealed file matches its checksum, whatever its format."""
    return unsealed(content.partition(b" ")[0].decode(errors="replace"), content) is not None
