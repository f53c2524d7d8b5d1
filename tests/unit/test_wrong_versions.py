"""Which wrong versions are made of a change, and in what order."""

import pytest

from geness.model.shortcuts.reading import Versions
from geness.model.strength.choice import in_order


def made(new, old=None, path="app.py"):
    edits = {path: Versions(old and old.encode(), new.encode())}
    return [(mutant.line, mutant.what) for mutant in in_order(edits)]


def test_only_changed_lines_get_one():
    old = "def ship(order):\n    if order.weight > 5:\n        order.charge()\n    order.send()\n"
    new = old.replace("    order.send", "    if order.total < 9:\n        raise ValueError\n    order.send")
    assert made(new, old) == [
        (4, "`order.total <= 9` in place of `order.total < 9`"),
        (5, "`raise ValueError` dropped"),
        (4, "`not (order.total < 9)` in place of `order.total < 9`"),
        (4, "`ship` as it was before the task"),
    ]


def test_each_changed_function_gets_one_before_any_gets_a_second():
    new = "def first(a):\n    if a > 1:\n        a.go()\n    return a\n\ndef second(b):\n    return b * 2\n"
    assert [what for _, what in made(new)[:2]] == ["the body of `first` emptied", "the body of `second` emptied"]


def test_a_method_is_put_back_as_it_was_in_its_own_class():
    old = "class A:\n    def run(self):\n        return 1\nclass B:\n    def run(self):\n        return 2\n"
    (mutant,) = in_order({"app.py": Versions(old.encode(), old.replace("1", "3").encode())})
    assert mutant.content.decode() == old


@pytest.mark.parametrize(
    ("path", "old", "added"),
    [
        ("app.py", "def run(a):\nHERE    return a\n", "    if a > 1:\n        logger.info('big %s', a < 9)\n"),
        ("app.py", "def run(a):\nHERE    return a\n", "    warnings.warn('old')\n    time.sleep(1)\n"),
        ("app.py", "def run(a):\nHERE    return a\n", '    """Runs it."""\n    # Why.\n'),
        ("app.py", "class A:\n    x = 1\nHERE", "    def __repr__(self):\n        return 'A'\n"),
        ("app.py", "class A:\n    x = 1\nHERE", "    def run(self):\n        raise NotImplementedError\n"),
        ("app.ts", "function run(a: number) {\nHERE  return a;\n}\n", "  if (a > 1) {\n    console.debug(a);\n  }\n"),
        ("app.go", "package a\nfunc Run() error {\nHERE\treturn nil\n}\n", "\tif err != nil {\n\t\treturn err\n\t}\n"),
        ("src/a.rs", "fn run(a: u8) -> u8 {\nHERE    a\n}\n", '    log::debug!("{}", a);\n'),
        ("src/a.rs", "fn run() {}\nHERE", "#[cfg(test)]\nmod tests {\n    fn help(a: u8) -> bool { a > 1 }\n}\n"),
        ("tests/test_app.py", "HERE", "def helper(a):\n    return a > 1\n"),
    ],
)
def test_logging_tests_and_the_like_get_none(path, old, added):
    assert made(old.replace("HERE", added), old.replace("HERE", ""), path) == []


def test_a_function_that_only_moved_or_was_laid_out_anew_gets_none():
    old, new = b"def run(a):\n    return go(a, 'b') > 1\n", b'def run(a):\n    return go(\n  a,\n  "b",\n) > 1\n'
    assert list(in_order({"a.py": Versions(old, b""), "b.py": Versions(None, new)})) == []


def test_the_bound_of_a_clamp_stays_since_moving_it_changes_nothing():
    found = made("def cap(a, most):\n    if a > most:\n        a = most\n    return a\n")
    assert [what for _, what in found if ">=" in what] == []
    assert (3, "`a = most` dropped") in found


def test_inline_tests_stay_in_the_wrong_version():
    tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn é() { assert!(super::big(2)); }\n}\n"
    mutant = next(in_order({"src/a.rs": Versions(None, f"{tests}fn big(a: u8) -> bool {{ a > 1 }}\n".encode())}))
    assert mutant.content.decode() == f"{tests}fn big(a: u8) -> bool {{ a >= 1 }}\n"
