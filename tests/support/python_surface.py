"""The Python names that a release offers, as lines of `module:name kind signature`, and what breaks one."""

import ast
import importlib
import inspect
from enum import Enum
from functools import cache

_P = inspect.Parameter
_POSITIONAL = (_P.POSITIONAL_ONLY, _P.POSITIONAL_OR_KEYWORD)
_VARIADIC = (_P.VAR_POSITIONAL, _P.VAR_KEYWORD)


def offered_by(module_name):
    """What the module defines, or names in `__all__`, without a leading underscore. Its imports are not offered."""
    module = importlib.import_module(module_name)
    yield f"{module_name} module"
    defined = (*_bound(_statements(module)), *getattr(module, "__all__", ()))
    for name in sorted({name for name in defined if not name.startswith("_") and hasattr(module, name)}):
        yield from _described(f"{module_name}:{name}", getattr(module, name))


def break_of(line):
    """Why a program that relies on the line no longer works, or None."""
    path, kind, promised = (*line.split(" ", 2), "")[:3]
    module_name, _, names = path.partition(":")
    try:
        found = importlib.import_module(module_name)
        *owners, name = names.split(".")
        for owner in owners:
            found = getattr(found, owner)
        if kind == "attribute":
            return None if name in _attributes(found) else "it is gone"
        found = getattr(found, name) if name else found
    except (ImportError, AttributeError) as error:
        return f"it is gone ({error})"
    if kind in ("class", "function", "method"):
        if kind == "class" and not inspect.isclass(found):
            return "it is no longer a class"
        return _call_break(_parsed(promised), _signature(found)) if promised else None
    if kind == "tuple":
        return None if " ".join(found._fields) == promised else "it no longer unpacks as it did"
    if kind == "member":
        return None if repr(found.value) == promised else "its value changed"
    if kind in ("is", "value"):
        kinds = (found if kind == "is" else type(found)).__mro__
        return None if promised in ("", *(one.__name__ for one in kinds)) else f"it is no longer a {promised}"
    return None


def _described(path, value):
    if inspect.isclass(value) and value.__module__.startswith("geness"):
        yield from _described_class(path, value)
    elif inspect.isroutine(inspect.unwrap(value)):
        yield f"{path} function {_signature(value)}"
    else:
        is_plain = type(value).__module__ == "builtins" and not inspect.isclass(value)
        yield f"{path} value {type(value).__name__ if is_plain else ''}".strip()


def _described_class(path, kind):
    is_enum = issubclass(kind, Enum)
    yield f"{path} class {'' if is_enum else _signature(kind)}".strip()
    bases = (base.__name__ for base in kind.__mro__[1:-1] if base.__module__.split(".")[0] in ("geness", "builtins"))
    yield from (f"{path} is {base}" for base in bases if not base.startswith("_"))
    if issubclass(kind, tuple):
        yield f"{path} tuple {' '.join(kind._fields)}"
    for name in sorted(name for name in _attributes(kind, inherited=False) if not name.startswith("_")):
        member = getattr(kind, name, None)
        if is_enum and isinstance(member, kind):
            yield f"{path}.{name} member {member.value!r}"
        elif inspect.isfunction(member) or inspect.ismethod(member):
            yield f"{path}.{name} method {_signature(member)}"
        else:
            yield f"{path}.{name} attribute"


@cache
def _statements(module):
    return ast.parse(inspect.getsource(module)).body


@cache
def _attributes(kind, *, inherited=True):
    """Those of the class, and those that its methods set on an instance."""
    names = set(dir(kind)) if inherited else set()
    for own in (base for base in kind.__mro__ if base.__module__.startswith("geness")):
        classes = (node for node in _statements(inspect.getmodule(own)) if isinstance(node, ast.ClassDef))
        for written in (node for node in classes if node.name == own.__name__):
            names.update(_bound(written.body))
            names.update(
                node.attr
                for node in ast.walk(written)
                if isinstance(node, ast.Attribute)
                and isinstance(node.ctx, ast.Store)
                and getattr(node.value, "id", "") == "self"
            )
    return names


def _bound(statements):
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in getattr(node, "targets", None) or [node.target]:
                yield from (name.id for name in getattr(target, "elts", [target]) if isinstance(name, ast.Name))
        elif isinstance(node, ast.If):
            yield from _bound([*node.body, *node.orelse])


def _signature(function):
    """Without annotations. A default that is not a plain literal reads as `...`."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return inspect.Signature([_P("arguments", _P.VAR_POSITIONAL)])

    def bare(parameter):
        default = parameter.default
        is_literal = default is _P.empty or type(default) in (str, bytes, int, float, bool, type(None)) or default == ()
        return parameter.replace(annotation=_P.empty, default=default if is_literal else ...)

    return inspect.Signature(list(map(bare, parameters)))


def _parsed(signature):
    return inspect.signature(eval(f"lambda {signature[1:-1]}: None"))


def _call_break(then, now):
    """Each call that was right must be right still, and mean the same."""
    old, new = then.parameters, now.parameters
    old_order, new_order = ([p.name for p in side.values() if p.kind in _POSITIONAL] for side in (old, new))
    if new_order[: len(old_order)] != old_order:
        return f"its positional parameters are now {now}"
    for name, was in old.items():
        if was.kind in _VARIADIC:
            if all(parameter.kind is not was.kind for parameter in new.values()):
                return f"it no longer takes `{was}`"
        elif name not in new or (new[name].kind is _P.POSITIONAL_ONLY and was.kind is not _P.POSITIONAL_ONLY):
            return f"it no longer takes `{name}`"
        elif was.default is not _P.empty and new[name].default != was.default:
            return f"the default of `{name}` changed"
    needed = [p.name for p in new.values() if p.name not in old and p.default is _P.empty and p.kind not in _VARIADIC]
    return f"it now needs `{needed[0]}`" if needed else None
