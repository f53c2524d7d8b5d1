"""Scripts that run inside the confinement. They use the standard library only, and import nothing of Geness."""

import os
import sys


def script(name: str) -> list[str]:
    """Returns the command that runs the script of this name."""
    folder = os.path.dirname(os.path.realpath(__file__))
    return [os.path.realpath(sys.executable), "-I", "-S", f"{folder}/{name}.py"]
