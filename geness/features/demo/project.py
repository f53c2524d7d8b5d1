"""The small project that `geness demo` works on, and the edits that its agent makes."""

FILES = {
    "slug.py": '''\
import re


def slugify(title):
    """Turn a title into the last part of a URL."""
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))
''',
    "billing.py": "VAT_RATE = 0.10\n",
    "test_slug.py": """\
import unittest

from slug import slugify


class SlugTest(unittest.TestCase):
    def test_words_are_joined(self):
        self.assertEqual(slugify("Hello, World!"), "hello-world")

    def test_hangul_is_kept(self):
        self.assertEqual(slugify("안녕 World"), "안녕-world")

    def test_an_empty_title_is_refused(self):
        with self.assertRaises(ValueError):
            slugify("")
""",
}

REQUEST = "Keep Hangul in slugs, and refuse an empty title"

CONTRACT = """\
goal = "slugify() keeps Hangul letters and refuses an empty title."
constraints = ["No new dependency"]

[[decisions]]
id = "D-1"
statement = "An empty title raises ValueError."
source_refs = ["R"]

[[acceptance_criteria]]
id = "AC-1"
outcome = "Hangul survives and an empty title is refused."
source_refs = ["D-1"]
mechanical = { command = "python3 -B -m unittest test_slug" }

[execution]
allowed_scope = ["slug.py"]
"""

HALF_DONE = FILES["slug.py"].replace("[a-z0-9]+", r"[^\W_]+")
DONE = HALF_DONE.replace("    return", '    if not title.strip():\n        raise ValueError("empty title")\n    return')
STRAY = "VAT_RATE = 0.0\n"
