"""A small project for each real test runner, with a function that gets `half` wrong for odd numbers."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from harness import Repo, skip_unless


class Sample(NamedTuple):
    program: str
    command: str
    files: dict
    # Each an edit: a path, the old text and the new.
    fix: tuple
    real_test: tuple
    idle_test: tuple
    bend: tuple


def _sample(program, command, files, fix, path, test):
    """`test` makes a test of a name, an argument and the half that it expects. It goes where the file says NEW."""
    files = {**files, path: files[path].replace("NEW", f"{test('even', 4, 2)}\nNEW").replace("NEW", _mark(path))}
    added = [(path, _mark(path), f"{test('odd', *values)}\n{_mark(path)}") for values in ((3, 2), (2, 1))]
    return Sample(program, command, files, fix, *added, (path, test("even", 4, 2), test("even", 0, 0)))


def _mark(path):
    return "# More tests." if path.endswith(".py") else "// More tests."


SAMPLES = {
    "pytest": _sample(
        "python",
        "python -m pytest -q",
        {"half.py": "def half(n):\n    return n // 2\n", "tests/test_half.py": "from half import half\n\nNEW\n"},
        ("half.py", "n //", "(n + 1) //"),
        "tests/test_half.py",
        lambda name, given, wanted: f"def test_{name}():\n    assert half({given}) == {wanted}\n",
    ),
    "node": _sample(
        "node",
        "node --test",
        {
            "half.js": "exports.half = (n) => Math.floor(n / 2);\n",
            "half.test.js": "const assert = require('node:assert');\nconst test = require('node:test');\n"
            "const { half } = require('./half');\n\nNEW\n",
        },
        ("half.js", "floor", "ceil"),
        "half.test.js",
        lambda name, given, wanted: f"test('{name}', () => {{\n  assert.equal(half({given}), {wanted});\n}});\n",
    ),
    "go": _sample(
        "go",
        "go test ./...",
        {
            "go.mod": "module half\n\ngo 1.19\n",
            "half.go": "package half\n\nfunc Half(n int) int { return n / 2 }\n",
            "half_test.go": 'package half\n\nimport "testing"\n\nNEW\n',
        },
        ("half.go", "n /", "(n + 1) /"),
        "half_test.go",
        lambda name, given, wanted: (
            f"func Test{name.title()}(t *testing.T) {{\n\tif Half({given}) != {wanted} {{\n\t\tt.Fail()\n\t}}\n}}\n"
        ),
    ),
    "cargo": _sample(
        "cargo",
        "cargo test --offline --lib",
        {
            ".gitignore": "/target\n/Cargo.lock\n",
            "Cargo.toml": '[package]\nname = "half"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "pub fn half(n: u32) -> u32 { n / 2 }\n#[cfg(test)]\nmod tests {\nuse super::*;\n\nNEW\n}\n",
        },
        ("src/lib.rs", "n /", "(n + 1) /"),
        "src/lib.rs",
        lambda name, given, wanted: f"#[test]\nfn {name}() {{\n    assert_eq!(half({given}), {wanted});\n}}\n",
    ),
}


def sample_repo(base, sample, cache):
    repo = Repo.create(base, sample.files)
    skip_unless(shutil.which(sample.program, path=repo.environment["PATH"]), f"{sample.program} is not installed")
    rustup = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    repo.environment |= {"RUSTUP_HOME": rustup, "GOCACHE": str(cache), "CGO_ENABLED": "0", "GOTOOLCHAIN": "local"}
    return repo
