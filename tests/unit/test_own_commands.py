"""The commands that a project's manifests suggest."""

import json

import pytest

from geness.model.spec.own_commands import own_commands


def package(manager=None, **scripts):
    return json.dumps({"scripts": scripts} | ({"packageManager": manager} if manager else {}))


CASES = {
    "uv": (
        {
            "uv.lock": "",
            "pyproject.toml": '[dependency-groups]\ndev = ["pytest>=8", "ruff"]\n[tool.mypy]\nfiles = ["a"]',
        },
        ["uv run pytest", "uv run ruff check .", "uv run mypy"],
    ),
    "a venv": (
        {".venv": "", "requirements-dev.txt": "mypy==1.0\n", "setup.cfg": "[tool:pytest]\n[flake8]\n"},
        [".venv/bin/pytest", ".venv/bin/flake8", ".venv/bin/mypy ."],
    ),
    "a plugin alone": ({"requirements.txt": "pytest-cov\nmypy_extensions\n"}, []),
    "Django": ({"manage.py": "", "poetry.lock": ""}, ["poetry run python manage.py test"]),
    "npm": ({"package.json": package(test="jest", tsc="tsc --noEmit")}, ["npm test", "npm run tsc"]),
    "declared": ({"package.json": package("yarn@4.1.0", test="jest"), "pnpm-lock.yaml": ""}, ["yarn test"]),
    "bun": ({"package.json": package(test="vitest"), "bun.lock": ""}, ["bun run test"]),
    "a stranger's text": ({"package.json": package("x; rm -r .@1", test="jest")}, ["npm test"]),
    "no checks": ({"package.json": package(test='echo "Error: no test specified"', lint="eslint --fix .")}, []),
    "not watching": ({"package.json": package(test="jest --watchAll=false")}, ["npm test"]),
    "Go": ({"go.mod": "", "Makefile": "test:\n\tgo test\n"}, ["go test ./...", "go vet ./..."]),
    "a workspace": (
        {"Cargo.toml": "[workspace]"},
        ["cargo test --workspace", "cargo clippy --workspace -- -D warnings"],
    ),
    "Gradle": ({"build.gradle.kts": "", "gradlew": ""}, ["./gradlew test"]),
    "recipes": ({"Makefile": "lint := no\n.PHONY: test\ntest: build\ntypecheck:\n"}, ["make test", "make typecheck"]),
    "broken": ({"pyproject.toml": "[", "package.json": '{"scripts": [1]}', "pom.xml": ""}, ["mvn test"]),
}


@pytest.mark.parametrize(("files", "commands"), CASES.values(), ids=CASES)
def test_suggestions(files, commands):
    assert [command for _, command in own_commands(files, lambda name: files.get(name, ""))] == commands
