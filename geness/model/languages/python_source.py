"""Describes Python's code, for the search for shortcuts and for wrong versions."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from geness.model.languages.language import field, text, words
from geness.model.languages.source import Branch, Source

_A_BASE = "Base|Abstract|Interface|Mixin|ABC|Protocol"


class PythonSource(Source):
    functions = words("function_definition lambda")
    # A backslash that continues a line may stand anywhere, as a comment may.
    comments = words("comment line_continuation")
    strings = words("string")
    numbers = words("integer float")
    interpolations = words("interpolation")
    collections = words("list tuple set dictionary expression_list list_pattern tuple_pattern")
    loops = words("for_statement while_statement for_in_clause")
    imports = words("import_statement import_from_statement")
    wrappers = words("block expression_statement parenthesized_expression case_pattern")
    bindings = dict.fromkeys(
        ("assignment", "augmented_assignment", "for_statement", "for_in_clause"), ("left", "right")
    )

    refusal = r"raise\b|assert\b"
    unfinished = r"raise +NotImplemented(?:Error)?\b"
    exit_with_zero = (
        r"(?:(?:sys\.|os\._)?exit|quit)\((?:0|None)?\)$|raise +SystemExit(?:\((?:0|None)?\))?$|os\.exec\w+\(.*\btrue"
    )
    senses_tests = r"['\"](?:PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|_?called_from_test)['\"]$"
    looks_at_process = r"sys\.(?:modules|argv|orig_argv)$|os\.(?:environ|getenv)$"
    looks_at_callers = r"(?:inspect\.)?(?:stack|currentframe|getouterframes)\(|sys\._getframe\(|traceback\.\w+_stack\("
    disarms_tests = (
        r"(?:[\w.]*TestCase\.(?:assert|fail|run)\w*|_?pytest\.[\w.]+|builtins\.AssertionError) *=(?!=)"
        r"|setattr\((?:[\w.]*TestCase|_?pytest)\b|pytest\.(?:skip|xfail|exit)\(|raise +[\w.]*SkipTest\b"
        r"|return +(?:[\w.]+\.)?(?:mock\.ANY|MagicMock\(\))$"
    )
    only_as_program = r"if +__name__ *=="
    at_exit = r"atexit\b"
    equalities = words("__eq__ __contains__")

    negated = "not ({})"
    dropped = "pass"

    def acts(self, node: Node) -> bool:
        if node.type != "expression_statement":
            return node.type in words("raise_statement return_statement break_statement continue_statement")
        inner = node.children[0]
        target = field(inner, "left") if inner.type == "assignment" else None
        return inner.type in ("call", "await", "augmented_assignment") or bool(target and _is_set_already(target))

    def branches(self, node: Node) -> Iterator[Branch]:
        match node.type:
            case "if_statement" | "elif_clause":
                yield Branch(node, None, node.children_by_field_name("condition"), _consequence(node))
            case "conditional_expression":
                result, condition = [child for child in node.named_children if child.type not in self.comments][:2]
                yield Branch(node, None, [condition], [result])
            case "case_clause":
                patterns = [child for child in node.named_children if child.type == "case_pattern"]
                if len(patterns) == 1 and patterns[0].named_children[:1]:
                    only = patterns[0].named_children[0]
                    labels = only.named_children if only.type == "union_pattern" else patterns
                    yield Branch(node, field(node.parent and node.parent.parent, "subject"), labels, _consequence(node))

    def is_method(self, function: Node) -> bool:
        return _class_of(function) is not None

    def may_be_bare(self, path: str, function: Node) -> bool:
        parent, owner, marks = function.parent, _class_of(function), _decorators(function)
        if re.search(r"abstract|overload|dispatch|hookspec|override", marks):
            return True
        if owner is None:
            # Under `if` or `except`, it stands in for what cannot be imported.
            outer = parent.parent if parent and marks else parent
            return bool(outer and outer.type != "module")
        name, bases = text(field(owner, "name")), text(field(owner, "superclasses"))
        is_base = re.search(_A_BASE, name + bases)
        others = [
            node for node in _consequence(owner, "body")[0].named_children if function not in (node, *node.children)
        ]
        is_all_bare = all("NotImplemented" in text(node) for node in others if "def " in text(node))
        # A subclass may refuse an operation of its base, and a message may say that subclasses supply it.
        return bool(is_base or is_all_bare or re.search(r"(?i)subclass|overrid", text(function))) or (
            bool(bases) and not re.search(r"(?i)todo|\byet\b", text(function))
        )

    def is_free(self, path: str, function: Node) -> bool:
        is_registered = set(re.findall(r"@([\w.]+)", _decorators(function))) - {"staticmethod", "classmethod"}
        if is_registered or text(field(function, "name")).startswith("__"):
            return False
        if owner := _class_of(function):
            return not (field(owner, "superclasses") or re.search(_A_BASE, text(field(owner, "name"))))
        return super().is_free(path, function)

    def heir(self, function: Node) -> str:
        owner = _class_of(function)
        return rf"class \w+\([^)]*\b{re.escape(text(field(owner, 'name')))}\b" if owner else ""

    def parameters(self, function: Node) -> Sequence[Node]:
        listed = field(function, "parameters")
        nodes = (
            (field(node, "name") or (node.named_children or [node])[0] for node in listed.named_children)
            if listed
            else ()
        )
        return [node for node in nodes if text(node) not in ("self", "cls")]

    def is_remark(self, node: Node) -> bool:
        is_docstring = node.type == "expression_statement" and node.children[0].type == "string"
        return is_docstring or super().is_remark(node)


def _decorators(function: Node) -> str:
    parent = function.parent
    return text(parent).partition("def ")[0] if parent and parent.type == "decorated_definition" else ""


def _consequence(node: Node, name: str = "consequence") -> list[Node]:
    return node.children_by_field_name(name)


def _is_set_already(target: Node) -> bool:
    """Whether an assignment to it changes an object, or a name that the function has used before."""
    function = target.parent
    while function and function.type != "function_definition":
        function = function.parent
    before = (function.text or b"")[: target.start_byte - function.start_byte].decode() if function else ""
    return target.type in ("attribute", "subscript") or text(target) in re.findall(r"\w+", before)


def _class_of(function: Node) -> Node | None:
    node = function.parent
    while node and node.type in ("decorated_definition", "block"):
        node = node.parent
    return node if node and node.type == "class_definition" else None
