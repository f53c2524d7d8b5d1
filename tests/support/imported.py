"""The sample specs of other tools, and reading what `import` made of them."""

import re
import tomllib

from harness import CHECKOUT

from geness.features.importing.reader import read_source
from geness.model.formats.text import Text

SAMPLES = CHECKOUT / "fixtures/imports"
CHANGE, FEATURE = "openspec/changes/add-export", "specs/001-export"
KIRO, BUGFIX = ".kiro/specs/note-export", ".kiro/specs/lost-title"


def block(repo, name):
    return tomllib.loads(re.search(r"(?s)(`{3,})toml geness:\w+\n(.*?)\n\1\n", repo.document(name))[2])


def outcomes(repo):
    return {row["id"]: row["outcome"] for row in block(repo, "spec.md")["acceptance_criteria"]}


def counts(outcome):
    return tuple(outcome.data[name] for name in ("requirements", "scenarios", "source_tasks"))


def read(**files):
    return read_source("x", {f"{name.replace('__', '/')}.md": Text(name, text) for name, text in files.items()})
