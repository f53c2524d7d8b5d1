"""`attrs.frozen`, made cheaper for the classes that every command defines as it starts."""

from typing import TYPE_CHECKING, Any

import attrs

__all__ = ["frozen"]


def _shown(value: Any) -> str:
    return f"{type(value).__name__}({attrs.asdict(value, recurse=False)})"


if TYPE_CHECKING:
    from attrs import frozen
else:

    def frozen(kind):
        # Slots make each class twice, and a repr of its own is more code to compile: a third of the cost in all.
        kind.__repr__ = _shown
        return attrs.frozen(kind, slots=False, repr=False)
