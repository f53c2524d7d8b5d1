"""For each real runner, a suite with a test that passes, one that fails and one that is skipped."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from harness import CHECKOUT, skip_unless

MODULES = CHECKOUT / ".runners/node_modules"


class Suite(NamedTuple):
    command: str
    files: dict
    # The id of each test, with NAME for `good`, `old` and `later`.
    ids: str

    def id(self, name):
        return self.ids.replace("NAME", name)

    @property
    def outcomes(self):
        return {self.id("good"): "passed", self.id("old"): "failed", self.id("later"): "skipped"}


_JS = """describe('sums', () => {
  it('good', () => {});
  it('old', () => { throw new Error('red on main'); });
  it.skip('later', () => {});
});
"""
_PACKAGE = {"package.json": "{}"}
GO_MOD = {"go.mod": "module sums\n\ngo 1.19\n"}
CRATE = {"Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n'}
SUITES = {
    "pytest": Suite(
        "python -m pytest -q",
        {
            "tests/test_sums.py": "import pytest\n\ndef test_good():\n    pass\n\n"
            "def test_old():\n    assert 1 == 2\n\n@pytest.mark.skip\ndef test_later():\n    pass\n"
        },
        "tests/test_sums.py::test_NAME",
    ),
    "unittest": Suite(
        "python -m unittest",
        {
            "test_sums.py": "import unittest\n\nclass Sums(unittest.TestCase):\n"
            "    def test_good(self):\n        pass\n\n    def test_old(self):\n        self.fail()\n\n"
            "    @unittest.skip('')\n    def test_later(self):\n        pass\n"
        },
        "test_sums.py::Sums::test_NAME",
    ),
    "node": Suite(
        "node --test",
        {"sums.test.mjs": "import { describe, it } from 'node:test';\n" + _JS},
        "sums.test.mjs::sums::NAME",
    ),
    "jest": Suite("jest", {**_PACKAGE, "sums.test.js": _JS}, "sums.test.js::sums::NAME"),
    "vitest": Suite("vitest run --globals", {**_PACKAGE, "sums.test.ts": _JS}, "sums.test.ts::sums::NAME"),
    "mocha": Suite("mocha", {**_PACKAGE, "test/sums.js": _JS}, "test/sums.js::sums::NAME"),
    "go": Suite(
        "go test -vet=off ./...",
        {
            **GO_MOD,
            "add/add_test.go": 'package add\n\nimport "testing"\n\nfunc TestSums(t *testing.T) {\n'
            '\tt.Run("good", func(t *testing.T) { t.Log("unseen") })\n'
            '\tt.Run("old", func(t *testing.T) { t.Error("red\\non main") })\n'
            '\tt.Run("later", func(t *testing.T) { t.Skip() })\n}\n',
            "idle/idle.go": "package idle\n",
        },
        "add/add_test.go::TestSums/NAME",
    ),
    "cargo": Suite(
        "cargo test --offline --lib -- --test-threads=1",
        {
            **CRATE,
            "src/lib.rs": "mod add;\n",
            "src/add.rs": "#[cfg(test)]\nmod tests {\n#[test]\nfn good() {}\n#[test]\nfn old() { panic!() }\n"
            "#[test]\n#[ignore]\nfn later() {}\n}\n",
        },
        "src/add.rs::add::tests::NAME",
    ),
}


def runner_environment(command, cache):
    """What the runners need beside an emptied environment. It skips where the command's program is missing."""
    path = os.pathsep.join([str(Path(sys.executable).parent), str(MODULES / ".bin"), os.environ["PATH"]])
    program = next(word for word in command.replace(";", " ").split() if "=" not in word)
    skip_unless(shutil.which(program, path=path), f"{program} is not installed; see scripts/install-runners")
    return {
        "PATH": path,
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        "GOCACHE": str(cache),
        "CGO_ENABLED": "0",
        "GOTOOLCHAIN": "local",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "npm_config_update_notifier": "false",
    }
