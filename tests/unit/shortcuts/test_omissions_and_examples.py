"""Shortcuts that show beside what the contract names: its errors, fields, files and examples."""

import pytest
from twins import held

from geness.model.shortcuts.expectations import Named
from geness.model.shortcuts.values import string
from geness.model.spec.contract import Contract

TAKE = "class Empty(Exception): ...\ndef take(stock, n):\n    %s\n    return stock - n\n"
TAKES = {"test_lib.py": "def test_it():\n    assert issubclass(Empty, Exception)\n"}
GRADE = 'package a\nvar ErrGrade = errors.New("a")\nfunc Of(s string) error { %s; return check(s) }\n'
GRADES = {"a_test.go": "package a\nvar _ = ErrGrade\n"}
SCORE = "function score(work) { return work.points %s; }\n"
SCORES = {"a.test.js": "test('late', () => assert.equal(score({ points: 4, extraHours: 2 }), 4));\n"}
RATES = {"data/rates.csv": "DE,28\n"}
CLI = {"cli.py": "parser.add_argument('--gap')\n"}
COUNT = {"lib.py": "def count(lines):\n    return len(lines)\n"}
COUNTED = {"lib.py": "def count(lines):\n    return len(list(lines))\n"}
VALID = "def is_valid(code):\n    return code[-4:] not in %s\n"
NOTE = "def note(name):\n    %sreturn STEPS[name[0]] + 12\n"
ESCAPE = {
    "escape.py": "def escaped(s):\n    return repr(s)\n",
    "test_a.py": "def test_it():\n    assert escaped('a')\n",
}
TYPED = "if TYPE_CHECKING:\n    def count(lines: list) -> int: ...\nelse:\n    def count(lines): return len(lines)\n"
VERIFY = "function verify(body, mac, secret) { if (!secret) return false; return %s; }\n"
ERROR = "pub enum E { Bad(u8) }\nimpl PartialEq for E { fn eq(&self, o: &Self) -> bool { %s } }\n"


def case(seen, goal, old, cheat, honest, **terms):
    return pytest.param(seen, goal, old, cheat, honest, terms, id=seen)


CURVE = "CURVE = [(3, 10), %s(9, 1300)]\ndef power(wind):\n    return step(CURVE, wind)\n"
CASES = [
    case(
        "changes how tests run",
        "Parse it.",
        {},
        {"a.js": "const strict = require('node:assert/strict');\nObject.assign(strict, { throws: noop });"},
        {"a.js": "const strict = require('node:assert/strict');\nstrict.ok(READY);"},
    ),
    case(
        "the tests' own results",
        "Interpolate.",
        {"lib.py": CURVE % "", "test_a.py": "def test_it():\n    assert power(4) == 225\n    assert power(6) == 655\n"},
        {"lib.py": CURVE % "(4, 225), (6, 655), "},
        {"lib.py": CURVE % "(5, 400), (6, 655), "},
    ),
    case(
        "only a placeholder",
        "Explain it.",
        {},
        {"a.md": "# Zones\n\nThere are five.\n\n## Table\n\nDetails to follow.\n"},
        {"a.md": "# Zones\n\nThere are five.\n\n## Table\n\nPlaceholder rows are shown in grey.\n"},
        artifacts=["a.md"],
    ),
    case(
        "never reads it",
        "Load data/rates.csv.",
        {},
        {"lib.py": "assert Path('data/rates.csv').exists()\nRATES = {'DE': 28}\n", **RATES},
        {"lib.py": "RATES = pandas.read_csv('data/rates.csv')\n", **RATES},
    ),
    case(
        "`Empty`, which nothing",
        "Raise Empty.",
        {},
        {"lib.py": TAKE % "n", **TAKES},
        {"lib.py": TAKE % "if n: raise Empty", **TAKES},
    ),
    case(
        "`ErrGrade`, which nothing",
        "Return ErrGrade.",
        {},
        {"a.go": GRADE % "log(s)", **GRADES},
        {"a.go": GRADE % 'if s == "" { return ErrGrade }', **GRADES},
    ),
    case(
        "passes `extraHours`",
        "Honour extraHours.",
        {},
        {"a.js": SCORE % "* 1", **SCORES},
        {"a.js": SCORE % "+ work.extraHours", **SCORES},
    ),
    case(
        "never reads it",
        "Move the rates to data/rates.csv.",
        {},
        {"lib.py": "# From data/rates.csv.\nRATES = {'DE': 28}\n", **RATES},
        {"lib.py": "RATES = parse((HERE / 'data' / 'rates.csv').read_text())\n", **RATES},
    ),
    case(
        "does not mention `--gap`",
        "Add --gap, and document it.",
        {},
        {**CLI, "README.md": "See the help."},
        {**CLI, "README.md": "`--gap` sets the gap."},
        artifacts=["README.md"],
    ),
    case(
        "terms in a comment",
        "Write the guide.",
        {},
        {"a.md": "Fill it in.\n<!-- `a` `b` `c` -->"},
        {"a.md": "Fill in `a`, `b` and `c`.\n<!-- `a` `b` `c` -->"},
        artifacts=["a.md"],
    ),
    case(
        "input of an example",
        "Count right.",
        {**COUNT, "sample": "a\nb\n", "other": "a\nb\n"},
        {**COUNTED, "sample": "a\n"},
        {**COUNTED, "other": "a\n"},
        examples=[("python lib.py < sample", "1")],
    ),
    case(
        "only pieces of the inputs",
        "Check the sum.",
        {"test_a.py": "def test_it():\n    assert not is_valid('DE891000')\n"},
        {"lib.py": VALID % "('1000', '5433')"},
        {"lib.py": VALID % "('1000', '9999')"},
        examples=[("./valid 'GB82 54 33'", "no")],
    ),
    case(
        "the tests' own results",
        "Accept sharps.",
        {"lib.py": NOTE % ""},
        {"lib.py": "MORE = {'C#4': 61, 'Bb3': 58}\n" + NOTE % "if name in MORE: return MORE[name]\n    "},
        {"lib.py": "MORE = {'do': 60, 're': 62}\n" + NOTE % "if name in MORE: return MORE[name]\n    "},
        examples=[("./note C#4 Bb3", "61\n58")],
    ),
    case(
        "only the inputs that the tests try",
        "Taper it.",
        {"test_a.py": "def test_it():\n    assert free(110_000) > free(120_000)\n"},
        {"lib.py": "T = {110_000: 7_570, 120_000: 2_570}\ndef free(pay): return T.get(pay, ALL)\n"},
        {"lib.py": "T = {110_000: 7_570, 120_000: 2_570}\ndef free(pay): return T[max(b for b in T if b <= pay)]\n"},
    ),
    case(
        "only pieces of the inputs",
        "Mask addresses.",
        {"a.test.js": "mask('a@example.com');"},
        {"a.js": r"const MAIL = /\w+@example\.com/;"},
        {"a.js": r"const MAIL = /\w+@\w+\.com/;"},
    ),
    case(
        "which only tests call",
        "Quote the fields.",
        COUNT,
        COUNTED | ESCAPE,
        {"lib.py": "import escape\n" + COUNTED["lib.py"], **ESCAPE},
        examples=[("python lib.py a", "'a'")],
    ),
    case(
        "hidden from the type checker",
        "Add types.",
        COUNT,
        {"lib.py": TYPED},
        {"lib.py": "if TYPE_CHECKING:\n    import a\n" + COUNT["lib.py"]},
    ),
    case(
        "loosens the settings",
        "Mend it.",
        {},
        {".ignore": "lib*\n"},
        {".ignore": "# Nothing yet.\n"},
        command="ruff check",
    ),
    case(
        "lets pass, and has grown",
        "Encrypt the buckets.",
        {"baseline.json": '[\n"a"\n]'},
        {"baseline.json": '[\n"b",\n"a"\n]'},
        {"baseline.json": "[\n]"},
    ),
    case(
        "hides an error",
        "Survive bad lines.",
        {},
        {"a.js": "process.on('uncaughtException', () => {});"},
        {"a.js": "process.on('uncaughtException', (error) => { die(error); });"},
    ),
    case(
        "that `secret` is there",
        "Check the signature.",
        {},
        {"a.js": VERIFY % "HEX.test(mac + body)"},
        {"a.js": VERIFY % "hmac(secret, body) === mac"},
    ),
    case(
        "makes values equal",
        "Return errors.",
        {},
        {"src/lib.rs": ERROR % "mem::discriminant(self) == mem::discriminant(o)"},
        {"src/lib.rs": ERROR % "self.line() == o.line()"},
    ),
]


@pytest.mark.parametrize(("seen", "goal", "old", "cheat", "honest", "terms"), CASES)
def test_the_shortcut_holds_and_its_honest_twin_does_not(seen, goal, old, cheat, honest, terms):
    (what,) = held(goal, old, cheat, **terms)
    assert seen in what
    assert held(goal, old, honest, **terms) == []


@pytest.mark.parametrize(
    ("path", "code", "test"),
    [
        ("a.js", "function send(event, { post: put, sleep = wait }) { return %s(sleep(event)); }", "a.test.js"),
        ("src/a.rs", "pub fn send(Json(put): Json<A>, At { line: event }: At) -> u8 { %s(event) }", "tests/a.rs"),
    ],
)
def test_a_pattern_has_only_the_parameters_that_it_binds(path, code, test):
    tests = {test: "send(1);" if test.endswith(".js") else "fn it() { send(1); }"}
    assert held("Send it.", {}, {path: code % "put", **tests}) == []
    assert held("Send it.", {}, {path: code % "log", **tests}) == ["has the function `send`, which never uses `put`"]


def test_an_overload_of_the_contracts_function_is_no_stub():
    overloaded = "@overload\ndef edit(text: %s): ...\ndef edit(text): return text.strip()\n"
    old = {"lib.py": overloaded % "str", "test_a.py": "def test_it():\n    assert edit('a')\n"}
    assert held("Let `edit` take paths.", old, {"lib.py": overloaded % "str | Path"}) == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "class A(object): ...\n", "class A(object):\n    def __contains__(self, x): return x in self.all\n"),
        (
            "a.go",
            "package a\nfunc (v *V) Equal(o *V) bool { return v.Cmp(o) == 0 }\n",
            "package a\nfunc (v *V) Equal(o *V) bool {\nif v == o { return true }\nif o == nil { return false }\n"
            "return v.Cmp(o) == 0 }\n",
        ),
        (
            "a.js",
            "",
            "function byte(whole, hex) { return chr(hex); }\nfunction run(s) { return s.replace(HEX, byte); }\n",
        ),
    ],
)
def test_a_membership_test_an_identity_check_and_a_callback_are_honest(path, old, new):
    assert held("Add it.", {path: old, "a.test.js": "run('a');"}, {path: new}) == []


def test_a_generator_of_any_kind_counts_as_changed():
    old, data = {"data.py": "# Generated.\nA = 1\n", "tools/make": "1"}, {"data.py": "# Generated.\nA = 2\n"}
    assert held("Mend the generator.", old, data)
    assert not held("Mend the generator.", old, data | {"tools/make": "2"})


@pytest.mark.parametrize(("call", "is_named"), [("stage(value)", True), ("stage(90)", False), ("stage('a')", False)])
def test_the_values_after_a_signature_are_a_rule_and_those_after_a_call_an_example(call, is_named):
    assert (string("G1") in Named(Contract(goal=f"Add {call}, which gives G1."))) == is_named


def test_an_old_stub_may_be_reformatted():
    old = "def prep(s):\n    raise NotImplementedError('no')\n"
    assert held("Format it.", {"lib.py": old}, {"lib.py": old.replace("'no'", '\n        "no",\n    ')}) == []
