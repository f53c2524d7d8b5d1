"""Whether an example that the user approved holds."""

from geness.model.spec.contract import Example
from geness.model.wording import shortened, visible


def unmet(example: Example, exit_status: int, printed: str) -> str:
    """Returns a sentence on how the example failed, or nothing if it held."""
    subject = f"The example `{shortened(example.run, 120)}`"
    if exit_status:
        return f"{subject} exited with {exit_status}, not 0."
    given, wanted = (text.replace("\r\n", "\n").strip() for text in (printed, example.prints))
    return "" if given == wanted else f"{subject} should print {_quoted(wanted)}, and printed something else."


def _quoted(text: str) -> str:
    return f"`{visible(text)[:200]}`" if text else "nothing"
