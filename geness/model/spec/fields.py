"""The kinds of value that people write. Each is normalised, or checked, as it is read."""

from typing import Annotated

Prose = Annotated[str, "prose"]
Name = Annotated[str, "name"]
PathPattern = Annotated[str, "path"]
Verbatim = Annotated[str, "verbatim"]
Command = Annotated[str, "command"]

# JSON numbers are exact only up to 2**53 - 1.
Count = Annotated[int, range(2**53)]
Positive = Annotated[int, range(1, 2**53)]
Seconds = Positive
Port = Annotated[int, range(1, 65536)]
ExitCode = Annotated[int, range(256)]
