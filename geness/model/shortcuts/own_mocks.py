"""Tests that replace the very function that they go on to assert about."""

import re
from collections.abc import Collection, Iterator

from geness.model.languages.language import ancestors, text
from geness.model.shortcuts.code import Parsed
from geness.model.shortcuts.signs import Sign
from geness.model.wording import phrase

# A spy that is given no result lets the real function run.
REPLACES = (
    rb"\b(?:patch|patch\.object|setattr|spyOn|mock\.method|stub)\((?:[\w.]+, *)?['\"](?:[\w.]+\.)?(\w+)['\"]"
    rb"[^\n]*(?:return_value|side_effect|lambda|\.mock(?:Return|Resolved|Implementation)|\.returns\(|=>)"
)


def own_mocks(tests: Parsed, defined: Collection[str]) -> Iterator[Sign]:
    """Yields a sign for each test that mocks one of the `defined` functions, and then asserts what it gives.

    `defined` are the functions that the task left as they were, in the files that it changed.
    """
    for found in re.finditer(REPLACES, tests.said.encode()):
        name, node = found[1].decode(), tests.root.descendant_for_byte_range(found.start(), found.start(1))
        if name in defined and node and node.type not in (*tests.source.comments, *tests.source.strings):
            holders = (*tests.source.functions, "decorated_definition")
            test = next((outer for outer in ancestors(node) if outer.type in holders), None)
            if re.search(rf"(?:assert|expect)\w*[^\n]*\.{name}\(", text(test)):
                yield tests.sign(
                    [node], phrase("replaces `{name}` with a mock, and then asserts what the mock gives", name=name)
                )
