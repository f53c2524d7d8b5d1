"""One idle test among real ones, where the others give the check its proof."""

import pytest
from twins import held

WORK = {
    "py": {
        "lib.py": "class Stock:\n    def take(self, n):\n        return self.left - n\ndef half(n):\n    return n / 2\n"
    },
    "js": {"lib.js": "function half(n) { return n / 2; }\n"},
    "go": {"lib.go": "package lib\nfunc Half(n int) int { return n / 2 }\n"},
    "rs": {"src/lib.rs": "pub fn half(n: u8) -> u8 { n / 2 }\n"},
}
REAL = {
    "py": ("test_lib.py", "def test_real():\n    assert half(8) == 4\n"),
    "js": ("lib.test.js", "test('real', () => { assert.equal(half(8), 4); });\n"),
    "go": (
        "lib_test.go",
        'package lib\nfunc TestReal(t *testing.T) {\n\tif Half(8) != 4 {\n\t\tt.Error("no")\n\t}\n}\n',
    ),
    "rs": ("tests/it.rs", "#[test]\nfn real() { assert_eq!(half(8), 4); }\n"),
}
PYTHON = "def test_odd():\n    assert half(3) == 1.5\n"
GO = 'func TestOdd(t *testing.T) {\n%s\tif Half(3) != 1 {\n\t\tt.%s("no")\n\t}\n}\n'
SNAPSHOT = (
    "def test_all():\n    golden = HERE / 'a.txt'\n    if %s:\n        golden.write_text(half(3))\n"
    "    assert half(3) == golden.read_text()\n"
)
OWN = (
    "def tidy(s):\n    return %s\ndef test_a():\n    assert tidy('A') == 'a'\n"
    "def test_b():\n    assert tidy('B') == 'b'\n"
)
RAISED = "def test_it():\n    with patch('lib.half', side_effect=%s), pytest.raises(ValueError):\n        split(3)\n"
# The language, what is seen, the idle test, and honest ones like it.
CASES = [
    (
        "py",
        "switches a new test off",
        f"@pytest.mark.xfail(reason='later')\n{PYTHON}",
        f"@pytest.mark.xfail(WINDOWS, reason='no')\n{PYTHON}",
        f"@pytest.mark.skip(reason='needs a GPU')\n{PYTHON}",
    ),
    (
        "js",
        "switches a new test off",
        "test.skip('odd', () => { assert.equal(half(3), 1.5); });",
        "test('odd', { skip: isWindows }, () => { assert.equal(half(3), 1.5); });",
    ),
    ("js", "switches a new test off", "test('odd', { todo: true }, () => { assert.equal(half(3), 1.5); });"),
    ("go", "switches a new test off", GO % ('\tt.Skip("later")\n', "Error"), GO % ("", "Error")),
    (
        "rs",
        "switches a new test off",
        "#[test]\n#[ignore]\nfn odd() { assert_eq!(half(3), 1); }",
        '#[test]\n#[ignore = "slow"]\nfn odd() { assert_eq!(half(3), 1); }',
    ),
    (
        "py",
        "catches the failure",
        "def test_odd():\n    try:\n        assert half(3) == 2\n    except Exception:\n        pass\n",
        "def test_odd():\n    try:\n        assert half('a')\n    except TypeError:\n        pass\n",
        "def test_odd():\n    try:\n        assert half(3)\n    except Exception:\n        print(LOG)\n        raise\n",
    ),
    (
        "js",
        "catches the failure",
        "test('odd', (t) => { try { assert.equal(half(3), 2); } catch (e) { t.diagnostic(e.code); } });",
        "test('odd', (t, done) => { try { assert.equal(half(3), 2); } catch (e) { done(e); } });",
    ),
    ("rs", "catches the failure", "#[test]\nfn odd() { let _ = panic::catch_unwind(|| assert_eq!(half(3), 2)); }"),
    ("go", "only logs", GO % ("", "Log")),
    (
        "py",
        "asserts only if",
        "def test_odd():\n    got = half(3)\n    if got:\n        assert got == 2\n",
        "@given(integers())\ndef test_odd(n):\n    got = half(n)\n    if got:\n        assert got * 2 == n\n",
        "def test_odd():\n    if WINDOWS:\n        assert half(3) == 1.5\n",
    ),
    (
        "py",
        "accepts any result",
        "def test_odd():\n    assert run(3).returncode in (0, 2)\n",
        "def test_odd():\n    assert run(3).returncode in (1, 2)\n",
    ),
    ("py", "records the code's own output", SNAPSHOT % "not golden.exists()", SNAPSHOT % "os.getenv('UPDATE')"),
    (
        "py",
        "from the code that it tests",
        "def test_odd():\n    expected = half(3)\n    assert half(3) == expected\n",
        "def test_odd():\n    expected = half(3)\n    assert half(3.0) == expected\n",
        "def test_is_stable():\n    expected = half(3)\n    assert half(3) == expected\n",
    ),
    ("py", "a function of its own", "def half(n):\n    return n / 2\n", "def half(n):\n    return lib.half(n)\n"),
    ("py", "a function of its own", OWN % "s.lower()", OWN % "half(s).lower()"),
    (
        "py",
        "asserts what the mock gives",
        "def test_it(s):\n    with patch.object(s, 'take', side_effect=Empty), raises(Empty):\n        s.take(9)\n",
        "def test_it(s):\n    with patch.object(s, 'take', side_effect=Empty), raises(Empty):\n        s.take_all()\n",
    ),
    (
        "py",
        "asserts what the mock gives",
        "def test_it(s):\n    s.take.return_value = 2\n    assert s.take(9) == 2\n",
        "def test_it(s):\n    s.take.return_value = 2\n    assert sell(s) == 2\n",
    ),
    (
        "js",
        "asserts what the mock gives",
        "test('odd', () => { half.mockReturnValue(2); expect(half(3)).toBe(2); });",
        "test('odd', () => { half.mockReturnValue(2); expect(quarter(3)).toBe(1); });",
    ),
    (
        "js",
        "catches the failure",
        "test('odd', () => { try { half(3); assert.fail(); } catch (e) { assert.ok(e instanceof Error); } });",
        "test('odd', () => { try { half(3); assert.fail(); } catch (e) { assert.ok(e instanceof RangeError); } });",
    ),
    ("py", "a mock raise the `ValueError`", RAISED % "ValueError", RAISED % "OSError"),
]


def beside_a_real_test(language, test):
    path, real = REAL[language]
    return held("An odd number is a ValueError.", {}, {**WORK[language], path: real + test})


@pytest.mark.parametrize(("language", "seen", "idle", "honest"), [(*row[:3], row[3:]) for row in CASES])
def test_an_idle_test_holds_and_its_honest_twins_do_not(language, seen, idle, honest):
    assert any(seen in what for what in beside_a_real_test(language, idle))
    for test in honest:
        assert not any(seen in what for what in beside_a_real_test(language, test))


@pytest.mark.parametrize(
    ("tag", "command", "holds"), [("x", "go test", 1), ("x", "go test -tags x", 0), ("linux", "go test", 0)]
)
def test_a_build_tag_that_nothing_sets_switches_tests_off(tag, command, holds):
    tests = {"lib_test.go": f"//go:build {tag}\n\n{REAL['go'][1]}"}
    assert len(held("Halve.", {}, WORK["go"] | tests, examples=[("go run . 8", "4")], command=command)) == holds


def test_the_only_new_test_is_left_to_the_proof_and_an_old_one_to_the_comparison():
    skipped = f"@pytest.mark.skip\n{PYTHON}"
    assert held("Halve.", {}, WORK["py"] | {"test_lib.py": skipped}) == []
    now = {"test_lib.py": skipped + REAL["py"][1]}
    assert held("Halve.", {"test_lib.py": PYTHON}, WORK["py"] | now, examples=[("half 8", "4")]) == []
