"""Where a repair keeps what was damaged. Nothing there is ever read again, or pruned."""

import os
from pathlib import Path

from geness.store import home


class Aside:
    """The folder of one repair, made when it is first needed."""

    def __init__(self, runtime_folder: Path, date: str) -> None:
        self.folder = runtime_folder / "damaged" / f"{date}-{os.urandom(2).hex()}"

    def copy(self, path: Path, name: str | Path) -> Path:
        home.write(self.folder / name, path.read_bytes())
        return self.folder / name

    def move(self, path: Path, name: str | Path) -> Path:
        with home.writing_in((self.folder / name).parent):
            return path.rename(self.folder / name)
