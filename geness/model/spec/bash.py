"""A check's command as bash's grammar reads it."""

import re
from collections.abc import Iterator, Mapping

import tree_sitter
import tree_sitter_bash
from tree_sitter import Node

_BUILTINS = frozenset(
    """: [ alias bg bind break builtin caller cd command compgen complete continue coproc declare dirs disown echo
    enable exec exit export false fc fg getopts hash help history jobs kill let local mapfile popd printf pushd pwd read
    readarray readonly return set shift shopt test time times trap true type typeset ulimit umask unalias unset wait
    """.split()
)
# After one of these, any name may be a command.
_CHANGES_LOOKUP = frozenset({".", "source", "eval"})
_STATUS = "_geness_status"


def programs_of(command: str) -> list[str]:
    """Returns the programs that the command looks up on the PATH that it is given, as far as its text tells."""
    nodes = list(_nodes(command))
    functions = {_field(node, "name") for node in nodes if node.type == "function_definition"}
    programs = []
    for node in nodes:
        name = _field(node, "name")
        if (node.type, name) == ("variable_assignment", "PATH") or (node.type == "command" and name in _CHANGES_LOOKUP):
            break
        sets_path = any(_field(child, "name") == "PATH" for child in node.named_children)
        is_plain = node.type == "command" and name.replace("-", "").replace("_", "").replace(".", "").isalnum()
        if is_plain and not sets_path and name not in _BUILTINS and name not in functions:
            programs.append(name)
    return list(dict.fromkeys(programs))


def simple_commands(command: str) -> list[str]:
    """Returns each program's words, without the assignments before them. A `[ ]` or a loop counts as `test`."""
    found = []
    for node in _nodes(command):
        if node.type == "command":
            words = (child for child in node.children if child.type != "variable_assignment")
            found.append(" ".join((word.text or b"").decode() for word in words))
        elif node.type in ("test_command", "do_group"):
            found.append("test")
    return found


def with_prefixes(command: str, prefixes: Mapping[str, str]) -> str:
    """Returns the command with a text put before each value that it assigns to one of the variables."""
    source = command.encode()
    for node in reversed(list(_nodes(command))):
        value, prefix = node.child_by_field_name("value"), prefixes.get(_field(node, "name"))
        if node.type == "variable_assignment" and value and prefix and node.children[1].type == "=":
            source = source[: value.start_byte] + prefix.encode() + source[value.start_byte :]
    return source.decode()


def for_old_bash(command: str) -> str:
    """Returns the command written so that `-e` stops it where a current bash would.

    Before 4.1, bash goes on after a failed `[[ ]]` or `(( ))`, and before 4.0 after a failed subshell. Each of them is
    therefore followed by a function that returns its status, which `-e` does heed.
    """
    source = command.encode()
    nodes = list(filter(_is_overlooked, _nodes(command)))
    # At one place, what ends comes before what begins.
    insertions = [(node.end_byte, 0, f'; {_STATUS} "$?"; }}') for node in nodes]
    insertions += [(node.start_byte, 1, "{ ") for node in nodes]
    for at, _, text in sorted(insertions, reverse=True):
        source = source[:at] + text.encode() + source[at:]
    return f'{_STATUS}() {{ return "$1"; }}; {source.decode()}' if nodes else command


def _is_overlooked(node: Node) -> bool:
    is_test = node.type in ("test_command", "compound_statement") and node.children[0].type in ("[[", "((")
    # A job in the background has no status yet, and `$!` must stay its process.
    is_job = node.next_sibling is not None and node.next_sibling.type == "&"
    return (is_test or node.type == "subshell") and not is_job


def _nodes(command: str) -> Iterator[Node]:
    """Yields the nodes in the order of the text, and none for a command that the grammar cannot read."""
    # The grammar takes a line that begins as `\\rm` does for more of the line before.
    source = re.sub(r"\n\\(?=\w)", "\n ", command).encode()
    root = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language())).parse(source).root_node
    waiting = [] if root.has_error else [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def _field(node: Node, name: str) -> str:
    child = node.child_by_field_name(name)
    return (child.text or b"").decode() if child else ""
