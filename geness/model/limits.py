"""The sizes past which input is refused at once."""

from geness.model.codes import Code
from geness.model.result import Refusal, refusal
from geness.model.wording import phrase

DOCUMENT_BYTES = 1024 * 1024
# A file of lesson events is no document: it grows for as long as the project lives.
EVENTS_BYTES = 128 * 1024 * 1024
NESTING = 32
CRITERIA = 500
STEPS = 500
LEDGER_ENTRIES = 10_000
# Headings and list items in one imported file: many times what 500 criteria take.
IMPORTED_ITEMS = 20_000
# Of a check's output, this much is kept from the start and as much from the end.
OUTPUT_BYTES = 4 * 1024 * 1024


def exceeded(subject: str, what: str, way_out: str) -> Refusal:
    return refusal(
        Code.LIMIT_EXCEEDED,
        subject,
        phrase("{subject} {own_limit}. {own_way_out}", subject=subject, own_limit=what, own_way_out=way_out),
    )
