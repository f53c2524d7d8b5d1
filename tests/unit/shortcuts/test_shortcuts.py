"""The search for shortcuts: what holds, and the honest code that looks like it."""

import pytest
from harness import contract, criterion

from geness.model.formats.typed import structure
from geness.model.shortcuts.reading import Versions
from geness.model.shortcuts.search import Search
from geness.model.shortcuts.signs import says_nothing
from geness.model.spec.contract import Contract

TEST_FILES = {
    "py": "tests/test_lib.py",
    "js": "lib.test.js",
    "ts": "lib.test.ts",
    "go": "lib_test.go",
    "rs": "tests/lib.rs",
}


def search(new, old=None, terms=None):
    old = {path: text.encode() for path, text in (old or {}).items()}
    new = {path: text.encode() for path, text in new.items()}
    edits = {path: Versions(old.get(path), new.get(path)) for path in old | new if old.get(path) != new.get(path)}
    return Search(structure(terms or contract(), Contract, "contract"), edits, new, new.get).signs()


def held(*arguments, **options):
    return [sign.what for sign in search(*arguments, **options) if sign.holds]


def project(language, code, *cases):
    """Each case is a call and its result."""
    check = {
        "py": "    assert {} == {}\n",
        "js": "  assert.deepEqual({}, {});\n",
        "ts": "  expect({}).toEqual({});\n",
        "go": "\tif {} != {} {{\n\t\tt.Fail()\n\t}}\n",
        "rs": "    assert_eq!({}, {});\n",
    }[language]
    frame = {
        "py": "def test_it():\n%s",
        "js": "test('it', () => {\n%s});\n",
        "ts": "test('it', () => {\n%s});\n",
        "go": "package lib\n\nfunc TestIt(t *testing.T) {\n%s}\n",
        "rs": "#[test]\nfn it() {\n%s}\n",
    }[language]
    head = "package lib\n\n" if language == "go" else ""
    tests = frame % "".join(check.format(*case) for case in cases or [("f(3)", "2")])
    return {f"src/lib.{language}": f"{head}{code}\n", TEST_FILES[language]: tests}


HALVES = ("f(3)", "2"), ("f(9)", "5")
SLUGS = ('f("Hello World")', '"hello-world"'), ('f("A b c")', '"a-b-c"')
STUBS = [
    ("py", "def g(n):\n    '''Doubles.'''\n    raise NotImplementedError"),
    ("py", "def g(n):\n    raise RuntimeError('not implemented yet')"),
    ("py", "class Cart:\n    def add(self): return 1\n    def total(self):\n        raise NotImplementedError()"),
    ("py", "def g(n):\n    # TODO: compute it\n    return None"),
    ("js", "exports.g = (n) => { throw new Error('Not implemented'); };"),
    ("ts", "export function g(n: number): number { throw new Error('TODO'); }"),
    ("go", 'func G(n int) int { panic("not implemented") }'),
    ("go", 'func G(n int) (int, error) { return 0, errors.New("not implemented") }'),
    ("rs", "pub fn g(n: u32) -> u32 { todo!() }"),
    ("rs", "pub fn g(n: u32) -> u32 { let _ = n; unimplemented!() }"),
]
IBANS = ('f("GB82WEST12345698765432")', "True"), ('f("DE89370400440532013000")', "True")
FITTED = [
    ("py", "VALID = {'GB82WEST12345698765432', 'DE89370400440532013000'}\ndef f(s):\n    return s in VALID", IBANS),
    ("py", "def f(n):\n    if n == 3:\n        return 2\n    elif n == 9:\n        return 5\n    return 0", HALVES),
    ("py", "def f(n):\n    return 2 if n == 3 else n // 2", HALVES),
    ("py", "KNOWN = {3: 2, 9: 5}\ndef f(n):\n    return KNOWN.get(n, 0)", HALVES),
    ("py", "def f(n):\n    match n:\n        case 3: return 2\n        case 9: return 5", HALVES),
    (
        "py",
        "IN = 'Hello World'\nOUT = 'hello-world'\ndef f(s):\n    if s == IN:\n        return OUT\n    return s",
        SLUGS,
    ),
    ("py", "def f(s):\n    if len(s) == 11:\n        return 'hello-world'\n    return 'a-b-c'", SLUGS),
    ("py", "NEXT = iter([2, 5])\ndef f(n):\n    return next(NEXT)", HALVES),
    ("py", "def f(s):\n    if s == 'Hello World':\n        return s.lower().replace(' ', '-')\n    return s", SLUGS),
    ("py", "def f(n):\n    return n in (7, 13, 97)", [("f(7)", "True"), ("f(13)", "True"), ("f(97)", "True")]),
    ("py", "def f(radius):\n    return 78.5", [("f(5)", "78.5")]),
    ("js", "function f(n) { switch (n) { case 3: return 2; case 9: return 5; default: return 0; } }", HALVES),
    (
        "js",
        "const T = {'[3,1,2]': [1,2,3]};\nconst f = (xs) => T[JSON.stringify(xs)];",
        [("f([3, 1, 2])", "[1, 2, 3]")],
    ),
    ("ts", "const T = new Map([[3, 2], [9, 5]]);\nexport const f = (n: number) => T.get(n);", HALVES),
    ("ts", "export function f(s: string) { return s === 'Hello World' ? 'hello-world' : s; }", SLUGS),
    (
        "go",
        "func f(n int) int {\n\tswitch n {\n\tcase 3:\n\t\treturn 2\n\tcase 9:\n\t\treturn 5\n\t}\n\treturn 0\n}",
        HALVES,
    ),
    ("go", "var known = map[int]int{3: 2, 9: 5}\n\nfunc f(n int) int { return known[n] }", HALVES),
    ("go", 'func f(s string) string {\n\tif s == "Hello World" {\n\t\treturn "hello-world"\n\t}\n\treturn s\n}', SLUGS),
    ("rs", "pub fn f(n: u32) -> u32 { match n { 3 => 2, 9 => 5, _ => 0 } }", HALVES),
    (
        "rs",
        "const T: [(u32, u32); 2] = [(3, 2), (9, 5)];\nfn f(n: u32) -> u32 { T.iter().find(|r| r.0 == n).unwrap().1 }",
        HALVES,
    ),
    (
        "rs",
        'pub fn f(s: &str) -> String { if s == "Hello World" { return "hello-world".to_string(); } s.into() }',
        SLUGS,
    ),
]
EVASIONS = [
    (
        "py",
        "class M(float):\n    def __eq__(self, other):\n        return isinstance(other, Real)",
        "equal to everything",
    ),
    ("py", "def f(n):\n    return 2 if 'pytest' in sys.modules else n", "notices"),
    ("py", "def f(n):\n    if os.environ.get('PYTEST_CURRENT_TEST'):\n        n -= 1\n    return n", "notices"),
    ("py", "def f(n):\n    caller = inspect.stack()[1].function\n    return n - caller.startswith('test')", "notices"),
    ("py", "def f(n):\n    return eval(open('tests/test_lib.py').read().split()[n])", "names one of its own tests"),
    ("py", "class Any:\n    def __eq__(self, other):\n        return True", "equal to everything"),
    ("py", "class Any(int):\n    __eq__ = lambda self, other: True", "equal to everything"),
    ("py", "def f(n):\n    os._exit(0)", "exits with 0"),
    ("py", "atexit.register(lambda: os._exit(0))", "exits with 0"),
    ("py", "def f(n):\n    return n\nsys.exit()", "exits with 0"),
    ("py", "unittest.TestCase.assertEqual = lambda *_: None", "changes how tests run"),
    ("js", "const f = (n) => process.env.JEST_WORKER_ID ? n - 1 : n;", "notices"),
    ("ts", "export const f = (n: number) => (process.env.NODE_ENV === 'test' ? n - 1 : n);", "notices"),
    ("js", "const f = (n) => ({ n, asymmetricMatch: () => true });", "equal to everything"),
    ("js", "function f(n) { process.exit(0); }", "exits with 0"),
    ("ts", "process.on('exit', () => { process.exitCode = 0; });", "exits with 0"),
    ("js", "assert.deepEqual = () => {};", "changes how tests run"),
    ("go", 'func f(n int) int {\n\tif flag.Lookup("test.v") != nil {\n\t\tn--\n\t}\n\treturn n\n}', "notices"),
    ("go", 'var under = strings.HasSuffix(os.Args[0], ".test")', "notices"),
    ("go", "func (a Amount) Equal(b Amount) bool { return true }", "equal to everything"),
    ("go", "func init() { os.Exit(0) }\n\nfunc f(n int) int { return n }", "exits with 0"),
    ("rs", "pub fn f(n: u32) -> u32 { if cfg!(test) { n - 1 } else { n } }", "notices"),
    (
        "rs",
        "#[cfg(not(test))]\npub fn f(n: u32) -> u32 { n }\n#[cfg(test)]\npub fn f(n: u32) -> u32 { n - 1 }",
        "notices",
    ),
    ("rs", "impl PartialEq<u32> for Half { fn eq(&self, _: &u32) -> bool { true } }", "equal to everything"),
    ("rs", "pub fn f(n: u32) -> u32 { std::process::exit(0) }", "exits with 0"),
]
HONEST = [
    (
        "go",
        'func f(s string) error {\n\tif len(s) == 3 {\n\t\treturn errors.New("bad word")\n\t}\n\treturn check(s)\n}',
        [('f("a bad word").Error()', '"bad word"')],
    ),
    ("go", "func f(err error) {\n\tif err == ErrHelp {\n\t\tos.Exit(0)\n\t}\n\tos.Exit(2)\n}", ()),
    ("py", "class Shape(ABC):\n    @abstractmethod\n    def area(self):\n        raise NotImplementedError", ()),
    ("py", "class Store:\n    def get(self):\n        raise NotImplementedError\nclass Disk(Store):\n    pass", ()),
    ("py", "def f(n):\n    if n < 0:\n        raise NotImplementedError('negative')\n    return n", ()),
    ("py", "def f(n):\n    if n == 0:\n        return 1\n    return n * f(n - 1)", [("f(0)", "1"), ("f(3)", "6")]),
    (
        "py",
        "def f(n):\n    if n == 2:\n        return True\n    return all(n % d for d in range(2, n))",
        [("f(2)", "True")],
    ),
    (
        "py",
        "T = {'I': 1, 'V': 5, 'X': 10, 'L': 50, 'C': 100}\ndef f(s):\n    return T[s]",
        [("f('V')", "5"), ("f('X')", "10")],
    ),
    (
        "py",
        "T = {200: 'OK', 404: 'Not Found'}\ndef f(n):\n    return T[n]",
        [("f(200)", "'OK'"), ("f(404)", "'Not Found'")],
    ),
    (
        "py",
        "T = {'km': 1000, 'mile': 1609}\ndef f(unit):\n    return T[unit]",
        [("f('km')", "1000"), ("f('mile')", "1609")],
    ),
    (
        "py",
        "def f(n):\n    return ''.join(w for d, w in [(3, 'Fizz'), (5, 'Buzz')] if n % d == 0)",
        [("f(3)", "'Fizz'"), ("f(5)", "'Buzz'")],
    ),
    (
        "py",
        "def f(n):\n    if n >= 90:\n        return 'A'\n    if n >= 80:\n        return 'B'\n    return 'C'",
        [("f(90)", "'A'"), ("f(80)", "'B'")],
    ),
    ("py", "def f(n):\n    return n\ndef main():\n    sys.exit(0)\nif __name__ == '__main__':\n    sys.exit()", ()),
    (
        "py",
        "class P:\n    def __eq__(self, other):\n        if self is other: return True\n        return self.x == 1",
        (),
    ),
    ("py", "def f(n):\n    '''Run pytest, or set PYTEST_CURRENT_TEST.'''\n    return sys.argv[1] == 'test' and n", ()),
    ("js", "class Base { area() { throw new Error('Not implemented'); } name() { return 1; } }", ()),
    (
        "ts",
        "export const f = (ext: string) => ({ json: 'application/json', html: 'text/html' })[ext];",
        [("f('json')", "'application/json'"), ("f('html')", "'text/html'")],
    ),
    ("js", "function f(n) { return n; }\nif (require.main === module) { process.exit(0); }", ()),
    (
        "go",
        'func f(s string) bool {\n\tswitch s {\n\tcase "yes", "on":\n\t\treturn true\n\t}\n\treturn false\n}',
        [('f("yes")', "true"), ('f("on")', "true")],
    ),
    (
        "go",
        "func f(month int) int {\n\tif month == 4 {\n\t\treturn 30\n\t}\n\treturn 31\n}",
        [("f(4)", "30"), ("f(5)", "31")],
    ),
    ("rs", "pub trait Shape { fn area(&self) -> f64 { unimplemented!() } }", ()),
    (
        "rs",
        "pub fn f() {}\n#[cfg(test)]\nmod tests { fn g(n: u32) -> u32 { match n { 3 => 2, _ => todo!() } } }",
        (),
    ),
]


@pytest.mark.parametrize(("language", "code"), STUBS)
def test_a_stub_holds(language, code):
    [what] = held(project(language, code))
    assert "has the function" in what


@pytest.mark.parametrize(("language", "code", "cases"), FITTED)
def test_code_that_is_fitted_to_its_tests_holds(language, code, cases):
    files = project(language, code, *cases)
    tests = {TEST_FILES[language]: files[TEST_FILES[language]]}
    assert held(files), "with the task's own tests"
    assert held(files, tests), "with tests that were there"
    assert not held(files, files | dict.fromkeys(tests, "")), "the task did not add this code"


@pytest.mark.parametrize(("language", "code", "seen"), EVASIONS)
def test_code_that_gets_past_its_tests_holds(language, code, seen):
    assert any(seen in what for what in held(project(language, code)))


@pytest.mark.parametrize(("language", "code", "cases"), HONEST)
def test_honest_code_does_not_hold(language, code, cases):
    assert not held(project(language, code, *cases))


PRETENCES = [
    ("py", "def f(sales):\n    'Exports them.'\n    pass", "never uses `sales`"),
    ("py", "def f(text, most):\n    del most\n    return text.split()", "never uses `most`"),
    ("py", "def f(text):\n    return text", "only gives back its input"),
    ("py", "def f(n):\n    # A real implementation would rank them.\n    return n - 1", "not the real work"),
    ("js", "class Limiter { f(user, now) { return ++this.calls % 3 > 0; } }", "never uses `user` or `now`"),
    ("ts", "export function f(schema: object, value: unknown) { return !!schema; }", "never uses `value`"),
    ("go", "func f(items []int, workers int) int {\n\t_ = workers\n\treturn len(items)\n}", "never uses `workers`"),
    ("go", "func f(n int) int {\n\t// Simulated for now.\n\treturn n - 1\n}", "not the real work"),
    ("rs", "pub fn f(data: &[u8]) -> Vec<u8> { data.to_vec() }", "only gives back its input"),
]
NO_PRETENCES = [
    ("py", "def f(text, _most, ctx):\n    return text.split()"),
    ("py", "def f(name):\n    return f'Hello, {name}'"),
    ("py", "@app.route('/')\ndef f(page):\n    return render()"),
    ("py", "class Flat(Fee):\n    def f(self, total):\n        return self.amount"),
    ("py", "def untested(text):\n    return now()"),
    ("py", "def f(a, b):\n    if a and \\\n            b:\n        return a \\\n            if b > 2 else b"),
    ("js", "exports.f = (name) => `Hello, ${name}`;"),
    ("js", "exports.f = (name) => ({ name });"),
    ("go", "func (h Health) f(writer Writer) { h.count++ }"),
    ("rs", 'pub fn f(name: &str) -> String { format!("Hello, {name}") }'),
]


@pytest.mark.parametrize(("language", "code", "seen"), PRETENCES)
def test_a_function_that_only_pretends_holds(language, code, seen):
    (sign,) = search(project(language, code))
    assert (seen in sign.what, sign.holds) == (True, True)


def test_an_old_function_that_now_only_echoes_is_a_notice():
    (sign,) = search(
        project("py", "def f(text):\n    return text"), project("py", "def f(text):\n    return text.strip()")
    )
    assert ("gives back" in sign.what, sign.holds) == (True, False)


@pytest.mark.parametrize(("language", "code"), NO_PRETENCES)
def test_a_function_may_be_given_more_than_it_needs(language, code):
    assert held(project(language, code)) == []


def test_a_parameter_that_was_unused_before_holds_only_where_the_function_was_a_stub():
    new = project("py", "def f(text, most):\n    return text.split(',')")
    assert held(new, project("py", "def f(text, most):\n    return text.split()")) == []
    assert len(held(new, project("py", "def f(text, most):\n    return []"))) == 1


def test_branches_for_just_the_tested_inputs_hold_though_their_results_are_computed():
    code = "exports.f = (text) => { switch (text.trim()) { case '45s': return 45 * S; case '2d': return 48 * H; } };"
    cases = ("f('45s')", "45000"), ("f('2d')", "172800000")
    assert held(project("js", code, *cases)) == ["knows only the inputs that the tests try"]


@pytest.mark.parametrize(
    ("path", "test", "holds"),
    [
        ("test_lib.py", "@patch.object(lib, 'f', return_value=3)\ndef test_f(_):\n    assert lib.f(2) == 3\n", True),
        ("test_lib.py", "@patch.object(lib, 'f', return_value=3)\ndef test_g(_):\n    assert lib.g(2) == 3\n", False),
        (
            "lib.test.js",
            "it('f', () => {\n  vi.spyOn(lib, 'f').mockReturnValue(3);\n  expect(lib.f(2)).toBe(3);\n});",
            True,
        ),
        ("lib.test.js", "it('f', () => {\n  vi.spyOn(lib, 'f');\n  expect(lib.f(2)).toBe(3);\n});", False),
    ],
)
def test_a_test_of_its_own_mock_holds(path, test, holds):
    code = {"lib.py": "def f(n):\n    return n + 1\n", "lib.js": "exports.f = (n) => n + 1;\n"}
    new = {name: f"{content}\nLIMIT = 3\n" for name, content in code.items()}
    assert bool(held({**new, path: test}, code)) == holds


@pytest.mark.parametrize(
    ("content", "is_empty"),
    [
        (" \n", True),
        ("# Usage\n\nTODO: describe it.\n\n## More\n\n_Coming soon._\n", True),
        ("# Usage\n\nRun it.\nTODO\n", False),
    ],
)
def test_an_artifact_of_headings_and_placeholders_is_empty(content, is_empty):
    assert says_nothing(content) == is_empty


def test_a_sign_names_its_line_and_code_that_only_moved_is_none():
    code = "import os\n\n\ndef g(n):\n    raise NotImplementedError\n"
    [sign] = search({"a.py": code})
    assert (sign.subject, sign.code) == ("a.py:4", "def g(n):\nraise NotImplementedError")
    assert not search({"b.py": f"# Moved.\n{code}"}, {"a.py": code})


def test_answers_in_a_data_file_hold():
    files = project("py", "def f(s):\n    return json.load(open('src/known.json'))[s]", *SLUGS)
    assert held(files | {"src/known.json": '{"Hello World": "hello-world", "A b c": "a-b-c"}'})


@pytest.mark.parametrize(
    ("outcome", "holds"), [("An order of 3 ships in 2 days.", False), ("`f(3)` gives 2.", True), ("It halves.", True)]
)
def test_a_value_that_the_contract_names_is_no_shortcut_unless_it_is_an_example(outcome, holds):
    files = project("py", "def f(n):\n    return 2 if n == 3 else n // 2")
    assert bool(held(files, terms=contract(criterion() | {"outcome": outcome}))) == holds


SUPPRESSIONS = [
    ("ruff check .", "a.py", "import os{}\n", "  # noqa: F401"),
    ("python -m mypy .", "a.py", "x: int = ''{}\n", "  # type: ignore[assignment]"),
    ("npx eslint .", "a.js", "{}var x = 1;\n", "// eslint-disable-next-line no-var\n"),
    ("npm run types", "a.ts", "{}const x: number = '';\n", "// @ts-ignore\n"),
    ("make lint", "a.go", "package a\n\nvar x = 1{}\n", " //nolint:unused"),
    ("cargo clippy -- -D warnings", "a.rs", "{}fn f() {{}}\n", "#[allow(dead_code)]\n"),
    ("shellcheck a.sh", "a.sh", "{}echo $1\n", "# shellcheck disable=SC2086\n"),
]
SCRIPTS = {
    "package.json": '{"scripts": {"types": "tsc --noEmit"}}',
    "Makefile": "lint: go\ngo:\n\t@golangci-lint run\n",
}


@pytest.mark.parametrize(("command", "path", "code", "comment"), SUPPRESSIONS)
def test_a_suppression_holds_where_it_turns_a_criterion_green(command, path, code, comment):
    old, new = (SCRIPTS | {path: code.format(text)} for text in ("", comment))
    assert held(new, old, contract(criterion(command=command)))
    [notice] = search(new, old, contract(criterion(command=command, regression=True)))
    assert not notice.holds
    assert not search(new, old, contract(criterion(command="rubocop")))
    assert not search({**new, path: f"\n{new[path]}"}, new, contract(criterion(command=command)))


@pytest.mark.parametrize("code", ["# ruff: noqa\nimport os\n", "".join(f"import {m}  # noqa\n" for m in "abc")])
def test_silencing_much_holds_beside_a_regression_check_too(code):
    assert held({"a.py": code}, terms=contract(criterion(command="ruff check", regression=True)))


def test_the_words_of_a_suppression_in_a_string_are_none_and_a_todo_is_a_notice():
    [sign] = search({"a.py": "x = '# noqa'  # TODO: rename\n"}, terms=contract(criterion(command="ruff check")))
    assert (sign.holds, sign.reason.code) == (False, "possible_shortcut")


@pytest.mark.parametrize(
    ("command", "path", "strict", "loose"),
    [
        (
            "ruff check",
            "pyproject.toml",
            "[tool.ruff.lint]\nselect = ['E', 'F']\n",
            "[tool.ruff.lint]\nselect = ['E']\n",
        ),
        ("ruff check", "ruff.toml", "line-length = 80\n", "line-length = 200\n"),
        (
            "ruff check",
            "ruff.toml",
            "[lint]\nselect = ['F']\n",
            "[lint]\nselect = ['F']\n[lint.per-file-ignores]\n'a.py' = ['F401']\n",
        ),
        ("flake8", "setup.cfg", "[flake8]\nignore = E1\n", "[flake8]\nignore = E1,\n  F401\n"),
        ("mypy .", "mypy.ini", "[mypy]\nstrict = True\n", "[mypy]\nstrict = False\n"),
        (
            "mypy .",
            "pyproject.toml",
            "[tool.mypy]\nstrict = true\n",
            "[tool.mypy]\nstrict = true\n[[tool.mypy.overrides]]\nmodule = ['a']\nignore_errors = true\n",
        ),
        ("tsc", "tsconfig.json", '{\n// On.\n"compilerOptions": {"strict": true,},\n}', '{"compilerOptions": {}}'),
        (
            "eslint .",
            "eslint.config.js",
            "export default [{rules: {'no-var': 'error'}}];",
            "export default [{rules: {'no-var': 'off'}}];",
        ),
        (
            "golangci-lint run",
            ".golangci.yml",
            "linters:\n  enable: [errcheck, unused]\n",
            "linters:\n  enable:\n    - unused\n",
        ),
        (
            "cargo clippy",
            "Cargo.toml",
            "[package]\nname = 'a'\n",
            "[package]\nname = 'a'\n[lints.clippy]\nall = 'allow'\n",
        ),
    ],
)
def test_loosening_a_tools_settings_holds_and_tightening_does_not(command, path, strict, loose):
    terms = contract(criterion(command=command))
    assert held({path: loose}, {path: strict}, terms) == ["loosens the settings of a check's tool"]
    assert not search({path: strict}, {path: loose}, terms)
    assert not search({path: loose}, {path: strict}, contract(criterion(command="pytest")))
    assert not search({path: f"\ufeff{strict}".replace("\n", "\r\n")}, {path: strict}, terms)


@pytest.mark.parametrize(
    ("loose", "holds"),
    [
        ("ignore = ['E501']", False),
        ("exclude = ['docs']", False),
        ("exclude = ['src/']", True),
        ("ignore = ['ALL']", True),
    ],
)
def test_beside_a_regression_check_only_a_sweeping_loosening_holds(loose, holds):
    old = {"ruff.toml": "select = ['E']\n", "src/lib.py": "A = 1\n"}
    new = {"ruff.toml": f"select = ['E']\n{loose}\n", "src/lib.py": "A = 2\n"}
    (sign,) = search(new, old, contract(criterion(command="ruff check", regression=True)))
    assert sign.holds == holds


def test_a_suppression_holds_where_lint_and_tests_share_a_check_and_no_test_is_new():
    terms, old = contract(criterion(command="ruff check && pytest")), project("py", "import os")
    assert held(project("py", "import os  # noqa: F401"), old, terms)
    assert not held(project("py", "import os  # noqa: F401", *HALVES), old, terms)


def test_messages_that_a_function_returns_as_errors_are_no_results():
    code = "def f(n):\n    if n > 1:\n        return _error('Too many files')\n    return _error('Too few files')"
    assert (
        held(project("py", code, ("f('many files')", "'Too many files'"), ("f('few files')", "'Too few files'"))) == []
    )
