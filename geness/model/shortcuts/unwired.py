"""Work that is tested by itself, and never put to use in the function that the contract is about."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from geness.model.languages.language import ancestors, field, text
from geness.model.shortcuts.code import Parsed, name_of, words_in
from geness.model.shortcuts.reading import Reading
from geness.model.shortcuts.signs import Sign
from geness.model.wording import phrase

# A name that prose spells as code.
_SPELT_AS_CODE = r"\b(\w+)\(|`(?:\w+(?:\.|::))*(\w+)`|\b[A-Za-z]\w+(?:\.|::)(\w{3,})|\b([a-z]+(?:_[a-z]|[A-Z])\w+)"
_DEFINES = (
    r"(?m)(?:\b(?:def|function|fn|func(?: \([^)]*\))?) +{0}\b|^\s*(?:async +)?{0}\(.*\) *\{{|\b{0} *= *(?:async *)?\()"
)


def unwired(reading: Reading) -> Iterator[Sign]:
    """Yields a sign for a new function that only tests call, where those tests leave the contract's function alone."""
    tested, prose = words_in(reading.added_to_tests), words_in(reading.named.prose)
    new = [(code, found) for code in reading.new for found in code.functions if not reading.earlier(found)]
    spare = [(code, found) for code, found in new if name_of(found) in tested and not name_of(found).startswith("__")]
    spelt = {name for names in re.findall(_SPELT_AS_CODE, reading.named.prose) for name in names if name}
    spare = [(code, found) for code, found in spare if prose.isdisjoint(_names_of(found))]
    yield from _in_a_module_apart(reading, spare)
    if not spare or tested & spelt or any(spelt & _names_of(found) for _, found in new):
        return
    program = reading.working_code
    subject = next((name for name in sorted(spelt) if re.search(_DEFINES.format(name), program)), None)
    for code, function in spare if subject else ():
        if len(re.findall(rf"\b{re.escape(name_of(function))}\b", program)) == 1:
            what = phrase(
                "has `{name}`, which only tests call, and no new test calls `{subject}`",
                name=name_of(function),
                subject=subject,
            )
            yield code.sign([function], what)
            return


def _in_a_module_apart(reading: Reading, spare: Sequence[tuple[Parsed, Node]]) -> Iterator[Sign]:
    """Yields a sign for a new module that only tests import, where the user's examples all run without it."""
    examples = "\n".join(item.run for criterion in reading.contract.acceptance_criteria for item in criterion.examples)
    for code, function in spare if examples and len(reading.new) > 1 else ():
        module = re.sub(r".*/|\.\w+$", "", code.path)
        others = (said for path, said in reading.program.items() if path != code.path)
        names = [name_of(found) for found in code.functions] if code.path.endswith(".go") else [module]
        is_used = any(name in said for said in (*others, examples, reading.named.prose) for name in names if name)
        if reading.edits[code.path].old is None and not is_used:
            yield code.sign([function], phrase("has `{name}`, which only tests call", name=name_of(function)))
            return


def _names_of(function: Node) -> set[str]:
    """Returns a function's name, and that of its class."""
    return {name_of(function), *(text(field(outer, "name")) for outer in ancestors(function))} - {""}
