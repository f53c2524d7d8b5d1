"""Captures a check's output as it streams by: searches all of it, keeps its start and its end, and redacts them."""

from collections.abc import Iterable, Mapping

from geness.model import limits
from geness.model.checks.output import plain
from geness.model.redaction import redact, secret_values

# Kept beyond each end and dropped after redaction, so that a cut cannot leave half of a secret.
_MARGIN = 64 * 1024


class Capture:
    def __init__(self, sought: Iterable[str], environment: Mapping[str, str]) -> None:
        self._sought = {text: text.encode() for text in sought}
        self._seen: set[str] = {text for text in self._sought if not text}
        self._overlap = max(map(len, self._sought.values()), default=0) * 2
        self._recent = b""
        self._secrets = secret_values(environment)
        self._head = bytearray()
        self._tail = bytearray()
        self._total = 0

    def add(self, chunk: bytes) -> None:
        if self._sought:
            window = self._recent + chunk
            self._recent = window[-self._overlap :] if self._overlap else b""
            window = window.replace(b"\r\n", b"\n")
            self._seen.update(text for text, encoded in self._sought.items() if encoded in window)
        self._total += len(chunk)
        kept = limits.OUTPUT_BYTES + _MARGIN
        room = kept - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[:-kept]

    def seen(self) -> frozenset[str]:
        # Colour codes can split a text that the reader sees whole.
        missed = self._sought.keys() - self._seen
        shown = plain((self._head + self._tail).decode(errors="replace")) if missed else ""
        return frozenset(self._seen | {text for text in missed if text in shown})

    def text(self) -> str:
        if self._total == len(self._head) + len(self._tail):
            return self._cleaned(self._head + self._tail).decode()
        head, tail = self._cleaned(self._head)[:-_MARGIN], self._cleaned(self._tail)[_MARGIN:]
        gap = f"\n[… about {self._total - 2 * limits.OUTPUT_BYTES:,} bytes of output are left out here …]\n"
        return head.decode(errors="ignore") + gap + tail.decode(errors="ignore")

    def _cleaned(self, output: bytearray) -> bytes:
        return redact(plain(output.decode(errors="replace")), self._secrets).encode()
