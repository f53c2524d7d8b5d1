"""Test files in each language and format that the comparison knows."""

PYTHON = '''\
import unittest
import pytest
from app import slug

CASES = [("a", "a"), ("b", "b")]
ALLOWED = ["a", "b"]

@pytest.fixture
def title():
    return "A b"

def run(text):
    return slug(text)

def test_words(title):
    """Joins them."""
    result = run(title)
    assert result == "a-b", "joined"
    result = run("c")
    assert len(result) == 1

@pytest.mark.parametrize(("given", "wanted"), CASES)
def test_table(given, wanted):
    assert slug(given) == wanted
    assert wanted in ALLOWED

@pytest.mark.skip(reason="later")
def test_empty():
    with pytest.raises(ValueError):
        slug("")

class SlugCase(unittest.TestCase):
    def setUp(self):
        self.text = "X"

    def test_case(self):
        for given in ["x", "X"]:
            self.assertEqual(slug(given), self.text.lower())
'''
JAVASCRIPT = """\
var assert = require('assert');
const { slug } = require('../slug');

describe('slug', function () {
  beforeEach(function () { this.text = 'A b'; });

  it('joins words', function (done) {
    var wanted = 'a-b';
    request(app).get('/').expect(200, function () { assert.equal(slug('A b'), wanted); done(); });
  });

  it.each([['a'], ['b']])('keeps %s', (given) => {
    expect(slug(given)).toBe(given);
  });

  it('refuses', () => {
    assert.throws(() => { slug(''); });
  });
});
"""
TYPESCRIPT = """\
import { expect, test } from 'vitest';
import { slug } from './slug';

test('joins words', async () => {
  const result = await slug('A b');
  expect(result).toBe('a-b');
});
"""
GO = """\
package slug

import "testing"

func same(t *testing.T, got, wanted string) {
\tif got != wanted {
\t\tt.Errorf("got %q", got)
\t}
}

func TestSlug(t *testing.T) {
\tcases := []struct{ name, given string }{
\t\t{name: "one", given: "a"},
\t}
\tfor _, c := range cases {
\t\tt.Run(c.name, func(t *testing.T) {
\t\t\tsame(t, Slug(c.given), c.given)
\t\t})
\t}
}

func ExampleSlug() {
\tprint(Slug("A b"))
\t// Output: a-b
}
"""
RUST = """\
pub fn slug(text: &str) -> String { text.to_lowercase() }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lowers() {
        for given in ["a", "A"] {
            assert_eq!(slug(given), "a");
        }
    }

    #[test]
    #[should_panic]
    fn refuses() {
        slug("");
    }
}
"""
JAVA = "class SlugTest {\n  @Test\n  void joins() {\n    assertEquals(1, slug());\n  }\n}\n"
SNAPSHOT = "// Jest Snapshot v1\n\nexports[`a 1`] = `x`;\n"
FILES = {
    "tests/test_slug.py": PYTHON,
    "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef runner():\n    return 1\n",
    "tests/helpers.py": "def same(a, b):\n    assert a == b\n\ndef idle():\n    return 1\n",
    "tests/test_other.py": "from helpers import same\n\ndef test_it(runner, tmp_path):\n    same(runner, 1)\n",
    "tests/golden.txt": "a\n",
    "tests/README.md": "Tests.\n",
    "test/slug.js": JAVASCRIPT,
    "src/slug.test.ts": TYPESCRIPT,
    "src/__snapshots__/slug.test.ts.snap": SNAPSHOT,
    "slug_test.go": GO,
    "other_test.go": 'package slug\n\nimport "testing"\n\nfunc TestOther(t *testing.T) { same(t, "", "") }\n',
    "src/lib.rs": RUST,
    "src/test/SlugTest.java": JAVA,
    "pyproject.toml": '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    "package.json": '{"version": "1", "scripts": {"test": "mocha"}, "devDependencies": {"mocha": "1"}}',
    "Cargo.toml": '[package]\nname = "slug"\n',
    "setup.cfg": "[flake8]\nmax = 1\n",
}
