"""What commands print and write, pinned by snapshots. `--snapshot-update` renews them."""

import json
import re

import jsonschema
from harness import SCHEMA, contract, criterion, manual, step

from geness.entry.cli import COMMANDS
from geness.model.lifecycle import State

ENTRIES = [
    {"id": "Q1", "kind": "question", "topic": "failure_cases", "text": "What should an <empty> title give?"},
    {"id": "A1", "kind": "answer", "source": "user", "resolves": ["Q1"], "text": "Refuse it.", "quote": "no | never"},
    {"id": "F1", "kind": "fact", "source": "code", "ref": "src/app.txt:1", "text": "It is broken today."},
]
TERMS = {
    **contract(
        {**criterion(command="cat src/app.txt; grep -q fixed src/app.txt"), "source_refs": ["D-1"]}, manual("AC-2")
    ),
    "decisions": [{"id": "D-1", "statement": "An empty title is refused.", "source_refs": ["A1"]}],
}
VOLATILE = [
    (r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\dZ?)?|\d\d:\d\d:\d\d", "<time>"),
    (r"sha256:[0-9a-f]+", "<digest>"),
    (r"\bf?(?:[0-9a-f]{8}){1,8}\b", "<hex>"),
    (r'\d+\.\d+(?= s\b)|(?<="seconds": )[\d.]+', "0"),
    (r"git version [^\n\"]+", "git version"),
    (r"/[\w/]*/bash\b", "bash"),
]


def steady(repo, text):
    text = text.replace(str(repo.base), "<base>")
    for pattern, stand_in in VOLATILE:
        text = re.sub(pattern, stand_in, text)
    return text


def story(repo):
    """Every command but `demo`, once at least. Each yield is a command line; a card's code is asked for."""

    def code():
        return repo.geness("status").code

    yield from (["setup"], ["status"], ["brief", "start", "--quick", "Fix the app"], ["check-contract"])
    yield ["brief", "record", repo.scratch("entries.json", ENTRIES)]
    repo.geness("status")
    repo.write_plan(step("S-1", "src/app.txt"), step("S-2", ac_refs=["AC-2"], depends_on=["S-1"]))
    yield from (["check-brief"], ["contract", repo.scratch("contract.json", TERMS)], ["status"])
    yield ["approve", code(), "--scripted"]
    yield from (
        ["hash-contract"],
        ["hash-plan"],
        ["hash-tree"],
        ["hash-json", repo.scratch("a.json", {"b": 1, "a": 2}), "--canonical"],
    )
    yield from (["check-plan"], ["plan"], ["impl"], ["run-check", "AC-1"], ["show"], ["done"], ["pause"], ["resume"])
    repo.fix()
    repo.write("stray.txt", "x")
    yield from (["check-write", "stray.txt"], ["check-scope"], ["status"], ["adopt"])
    yield ["reject", code(), "--scripted", "--note", "Not mine."]
    (repo.path / "stray.txt").unlink()
    yield from (["impl", "--finish", "S-1"], ["impl", "--finish", "S-2"], ["verify"])
    yield ["approve", code(), "--scripted"]
    yield from (["release-lease"], ["acquire-lease"], ["renew-lease"], ["write-checkpoint", "--note", "All but done."])
    yield from (["read-checkpoint"], ["block", "--category", "dependency", "--note", "CI is down."], ["resume"])
    yield from (
        ["check-completion"],
        ["done"],
        ["write-documents"],
        ["reopen"],
        ["cancel"],
        ["revise", "--note", ""],
        ["log", "-n", "3"],
    )
    yield from (
        ["check-commit"],
        ["import", "nowhere"],
        ["audit", "--base", "nowhere"],
        ["status"],
        ["status", "--all"],
        ["why", "src"],
        ["guarantees"],
        ["report", "--all"],
        ["gc"],
        ["doctor"],
        ["verify", "--oops"],
    )
    yield from (["lesson", "list"], ["evaluate-memory"], ["query-memory", "app"])


def test_json_results_and_documents(repo, snapshot):
    results = [repo.geness(*arguments).json for arguments in story(repo)]
    assert {result["command"].split()[0] for result in results} == COMMANDS.keys() - {"demo", "mcp"}
    assert steady(repo, "\n".join(json.dumps(result, ensure_ascii=False) for result in results)) == snapshot(
        name="results"
    )
    for name in ("interview.md", "spec.md", "plan.md", "run.md", "verification.md"):
        assert steady(repo, repo.document(name)) == snapshot(name=name)


def test_text_results(repo, snapshot):
    # doctor's lines wrap by the length of this machine's paths.
    lines = (arguments for arguments in story(repo) if arguments[0] not in ("doctor", "setup"))
    screens = [f"$ geness {' '.join(arguments)}\n{repo.text(*arguments)}" for arguments in lines]
    assert steady(repo, "\n".join(screens)) == snapshot
    assert "✓ database" in repo.text("doctor")


def test_documents_name_no_session_and_no_path_of_this_machine(repo):
    terms = contract(criterion(command='echo "error: $PWD/src/a.py $HOME/b /usr/lib/c.py"; false'))
    repo.start(terms, request=f"Fix {repo.path}/src/app.txt", session="session-one")
    repo.approve(repo.geness("resume", "--takeover", session="session-two"))
    repo.geness("verify", session="session-two")
    documents = "".join(path.read_text() for path in (repo.path / repo.dir).iterdir())
    assert "error: ./src/a.py ~/b …/c.py" in documents
    assert [word for word in ("session-one", "session-two", str(repo.base)) if word in documents] == []


def test_status_repairs_documents_that_a_crash_left_behind(running):
    before = running.document("run.md")
    running.clear("pause")
    current = running.document("run.md")
    running.write(f"{running.dir}/run.md", before)
    running.clear("status")
    assert running.document("run.md") == current != before


def test_output_cannot_drive_the_terminal(repo):
    repo.start(contract(criterion(command=r"printf 'error: \033[2J\033Pq\a'; false")))
    assert not re.search("[\x1b\a]", repo.text("verify") + repo.text("show") + repo.text("status"))


def test_help_lists_porcelain_before_plumbing(folder, snapshot):
    assert folder.launch("--help").communicate()[0].decode() == snapshot


def test_the_schema_is_one_and_knows_the_states():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    assert SCHEMA["$defs"]["task"]["properties"]["state"]["enum"] == list(State)
