"""Whether an example that the user approved holds."""

import re

from geness.model.spec.contract import Example
from geness.model.wording import phrase, shortened, visible


def command_of(example: Example) -> str:
    """Returns what the shell is to run. An example that shows an exit status or an error has to outlive a failure."""
    goes_on = "set +e; " if "$?" in example.run else ""
    # With `||`, the example may count on the failure of the whole pipeline.
    is_error_piped = re.search(r"2>&1 *\|", example.run) and "||" not in example.run
    return f"{goes_on}{'set +o pipefail; ' if is_error_piped else ''}{example.run}"


def unmet(example: Example, exit_status: int, printed: str) -> str:
    """Returns a sentence on how the example failed, or nothing if it held."""
    run = shortened(example.run, 120)
    if exit_status:
        return phrase("The example `{run}` exited with {status}, not 0.", run=run, status=exit_status)
    given, wanted = (text.replace("\r\n", "\n").strip() for text in (printed, example.prints))
    if given == wanted:
        return ""
    if not wanted:
        return phrase("The example `{run}` should print nothing, and printed something else.", run=run)
    text = visible(wanted)[:200]
    return phrase("The example `{run}` should print `{text}`, and printed something else.", run=run, text=text)
