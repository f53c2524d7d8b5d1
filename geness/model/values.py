"""`attrs.frozen`, made cheaper for the classes that every command defines as it starts."""

from operator import attrgetter
from typing import TYPE_CHECKING, Any

import attrs

__all__ = ["frozen"]


def _shown(value: Any) -> str:
    return f"{type(value).__name__}({attrs.asdict(value, recurse=False)})"


if TYPE_CHECKING:
    from attrs import frozen
else:

    def frozen(kind):
        # Slots make each class twice, and every method that attrs writes is more code to compile.
        made = attrs.frozen(kind, slots=False, repr=False, eq=False)
        values = attrgetter(*(field.name for field in attrs.fields(made)))
        made.__repr__ = _shown
        made.__eq__ = lambda one, other: values(one) == values(other) if type(other) is type(one) else NotImplemented
        made.__hash__ = lambda one: hash(values(one))
        return made
