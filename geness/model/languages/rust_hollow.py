"""The function bodies of Rust's hollow code, which only return a fixed value."""

import re

from tree_sitter import Node

from geness.model.languages.language import field, text

_ZEROS = {
    r"\(\)": "()",
    "bool": "false",
    r"[iu](?:\d+|size)": "0",
    "f32|f64": "0.0",
    "char": r"'\0'",
    r"&(?:'\w+ )?str": '""',
    r"&(?:'\w+ )?\[[^;]*\]": "&[]",
    r"Option<.*>": "None",
    r"(?:\w+::)*fmt::Result": "Ok(())",
    r"(?:\w+::)*(?:String|PathBuf|Duration|(?:Vec|VecDeque|(?:Hash|BTree)(?:Map|Set)|Cow)<.*>)": "Default::default()",
    r"impl (?:Into)?Iterator<.*": "core::iter::empty()",
    r"(?:\w+::)*cmp::Ordering": "core::cmp::Ordering::Equal",
}
_OTHERS = {"false": "true", "0": "1", "0.0": "1.0", '""': '"?"'}


def other_body(function: Node) -> str | None:
    returned = field(function, "return_type")
    other = returned and _other(returned)
    return other and f"{{ {other} }}"


def zero_body(function: Node) -> str | None:
    returned = field(function, "return_type")
    # A closure's type is not written down.
    if field(function, "body") is None or (function.type != "function_item" and returned is None):
        return None
    if returned is None:
        return "{}"
    zero = _zero(returned)
    if zero is None and re.search(r"\bimpl\b", text(returned)):
        return None
    # Not every type has a zero value.
    return f"{{ {zero or 'panic!()'} }}"


def _zero(kind: Node) -> str | None:
    arguments = field(kind, "type_arguments")
    if arguments and text(field(kind, "type")).rpartition("::")[2] == "Result":
        inner = _zero(arguments.named_children[0])
        return inner and f"Ok({inner})"
    if kind.type == "tuple_type":
        zeros = [_zero(inner) for inner in kind.named_children]
        return f"({''.join(f'{zero}, ' for zero in zeros)})" if all(zeros) else None
    return next((zero for name, zero in _ZEROS.items() if re.fullmatch(name, text(kind), re.DOTALL)), None)


def _other(kind: Node) -> str | None:
    arguments = field(kind, "type_arguments")
    if arguments is None:
        return '"?".into()' if text(kind) == "String" else _OTHERS.get(_zero(kind) or "")
    name, first = text(field(kind, "type")).rpartition("::")[2], arguments.named_children[0]
    inner = _other(first) or (name != "Result" and _zero(first))
    shape = {"Result": "Ok({})", "Option": "Some({})", "Vec": "vec![{}]"}.get(name)
    return shape.format(inner) if shape and inner else None
