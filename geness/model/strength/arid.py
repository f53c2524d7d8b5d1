"""Code in which a wrong version would only annoy: logging and the like, which nobody should have to test."""

import re

from tree_sitter import Node

from geness.model.languages.language import ancestors, text
from geness.model.shortcuts.code import Parsed

_STATEMENT = re.compile(
    r"(?:await +|defer +)?(?:"
    r"(?:[\w()]+\.)*_?(?:s?log(?:ger|ging)?|LOG(?:GER)?|console|warnings|metrics|statsd|tracer|span|telemetry)\."
    r"|(?:\w+\.)*_?(?:[lL]og|[dD]ebug|[tT]race|[wW]arn(?:ing)?|[dD]eprecate|[sS]leep|[fF]lush|[cC]lose|reserve)f?\("
    r"|(?:\w+::)*(?:trace|debug|info|warn|error|dbg|eprintln|debug_assert\w*)!"
    r"|(?:\w+\.)+R?(?:Lock|Unlock)\(|print\(.*file *= *sys\.stderr|super\b)",
    re.DOTALL,
)
_CONDITION = re.compile(r"\(?(?:TYPE_CHECKING|__name__|__debug__|sys\.(?:platform|version)|os\.name|err != nil\)?$)")
_FUNCTIONS = ("__repr__", "__hash__", "__del__", "GoString", "size_hint")


def is_arid(code: Parsed, node: Node) -> bool:
    """Whether the node lies in code that only logs or the like, or in a branch that has nothing else."""
    for outer in (node, *ancestors(node)):
        if outer.type in code.source.functions:
            break
        if outer.type != "block" and _only_logs(code, outer):
            return True
    return False


def is_arid_function(code: Parsed, function: Node, name: str) -> bool:
    return name in _FUNCTIONS or all(_only_logs(code, statement) for statement in code.body(function))


def _only_logs(code: Parsed, node: Node) -> bool:
    if branch := next(code.source.branches(node), None):
        is_routine = any(_CONDITION.match(text(label)) for label in branch.labels)
        has_more = node.child_by_field_name("alternative") or node.type == "conditional_expression"
        return is_routine or (not has_more and all(_only_logs(code, one) for one in code.statements(branch.result)))
    return node.type not in ("statement_list", "statement_block") and bool(_STATEMENT.match(text(node)[:400]))
