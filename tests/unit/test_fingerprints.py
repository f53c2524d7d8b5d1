"""Fingerprints, on what the real test runners print."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import skip_unless

from geness.model.checks.output import excerpt, failure_fingerprint, plain
from geness.model.redaction import relocate

NODE = (
    "app.test.js",
    "const test = require('node:test');\nconst assert = require('node:assert');\n",
    "test('{0}', () => {{\n  console.log('{0} ran');\n  assert.strictEqual({1}, 2);\n}});\n",
    {},
)
# The test file, its head, a test of a name and a value that should be 2, other files, and two ways to run it.
RUNNERS = {
    "pytest": (
        "test_app.py",
        "",
        "def test_{0}(tmp_path):\n    print('{0} ran')\n    assert {1} == 2, (tmp_path, object())\n\n\n",
        {},
        ["pytest -q", "pytest -v test_app.py"],
    ),
    "node": (*NODE, ["node --test --test-reporter=tap", "node --test --test-reporter=tap app.test.js"]),
    "node spec": (*NODE, ["node --test --test-reporter=spec", "node --test --test-reporter=spec app.test.js"]),
    "go": (
        "app_test.go",
        'package app\n\nimport "testing"\n',
        'func Test_{0}(t *testing.T) {{\n\tt.Log("{0} ran")\n'
        '\tif got := {1}; got != 2 {{\n\t\tt.Errorf("got %d", got)\n\t}}\n}}\n',
        {"go.mod": "module app\n\ngo 1.18\n"},
        ["go test -vet=off", "go test -vet=off -v ./..."],
    ),
    "cargo": (
        "src/lib.rs",
        "",
        '#[test]\nfn {0}() {{\n    println!("{0} ran");\n    assert_eq!({1}, 2);\n}}\n',
        {"Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n'},
        ["cargo test --offline", "cargo test --offline -q --lib"],
    ),
}


@pytest.mark.runner
@pytest.mark.parametrize("runner", RUNNERS)
def test_the_same_failure_matches_and_another_does_not(runner, tmp_path):
    file, head, template, others, commands = RUNNERS[runner]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    skip_unless(shutil.which(runner.split()[0], path=path), f"{runner} is not installed")
    environment = {
        "PATH": path,
        "HOME": str(tmp_path),
        "LANG": "C.UTF-8",
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        "GOCACHE": str(tmp_path / "go-cache"),
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }

    def fingerprint(folder, command, **tests):
        root = tmp_path / folder
        for name, content in {**others, file: head + "".join(template.format(*test) for test in tests.items())}.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content)
        ran = subprocess.run(["bash", "-c", f"{command} 2>&1"], cwd=root, env=environment, capture_output=True)
        output = relocate(plain(ran.stdout.decode()), {str(root): "."})
        assert ran.returncode, output
        assert list(tests)[-1] in output, output
        return failure_fingerprint("exit_code", output, command)

    first = fingerprint("one", commands[0], adds=3)
    assert first == fingerprint("another worktree", commands[1], raises_ValueError=2, also_fine=2, adds=3)
    assert len({first, fingerprint("three", commands[0], adds=4), fingerprint("four", commands[0], sums=3)}) == 3


@pytest.mark.parametrize(
    ("cause", "output"),
    [("exit_code", ""), ("exit_code", "FAILED\n"), ("no_tests", "no tests ran in 0.01s\n"), ("timeout", "..\n")],
)
def test_output_that_says_nothing_leaves_it_to_the_command(cause, output):
    assert failure_fingerprint(cause, output, "check a") != failure_fingerprint(cause, output, "check b")
    assert failure_fingerprint(cause, output, "check a") == failure_fingerprint(cause, output, "check  a\n")


def test_a_timeout_is_the_same_wherever_it_cut_the_output():
    assert failure_fingerprint("timeout", "step a\n", "x") == failure_fingerprint("timeout", "step a\nstep b\n", "x")


def test_each_unmet_expectation_is_its_own_failure():
    assert failure_fingerprint("output", "", "x", "It lacks `a`.") != failure_fingerprint("output", "", "x", "`b`.")


def test_the_excerpt_of_a_linter_has_its_findings_and_not_the_code_that_it_quotes():
    output = (
        "RUF036 `None` not at the end\n   --> app.py:280:9\n    |\n278 |     kind: type[RetryError],\n"
        "280 |     name: None | str,\n    |           ^^^^\nhelp: Move it\n\nFound 1 error.\n"
    )
    assert excerpt(output, passed=False) == "RUF036 `None` not at the end\n   --> app.py:280:9\nFound 1 error."
