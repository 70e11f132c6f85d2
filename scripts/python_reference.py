"""Writes docs/python-reference.md from the docstrings of every public name.

python -m scripts.python_reference
"""

import ast
import functools
import importlib
import inspect
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

PAGE = Path(__file__).parents[1] / "docs" / "python-reference.md"
MODULES = (
    *(
        f"omaha_env{part}"
        for part in ("", ".game", ".analysis", ".encodings", ".envs", ".sb3", ".open_spiel", ".histories", ".rendering")
    ),
    *(f"omaha_agents{part}" for part in ("", ".networks", ".human")),
    "omaha_experiments",
)
_INTRODUCTION = """# Python reference

Every public name. Whatever is not here may change in any release. `python -m scripts.python_reference` writes this page
from the docstrings.
"""


@functools.cache
def _source(module: str) -> tuple[list[str], ast.Module]:
    text = inspect.getsource(importlib.import_module(module))
    return text.splitlines(), ast.parse(text)


def _definition(module: str, name: str) -> tuple[str, ast.stmt]:
    """The module and statement that define a name, through any imports."""
    for node in ast.walk(_source(module)[1]):
        if isinstance(node, ast.ImportFrom) and name in (alias.name for alias in node.names):
            return _definition(str(node.module), name)
    return module, next(node for node in _source(module)[1].body if name in _names(node))


def _names(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]


def _signature(name: str, node: ast.FunctionDef) -> str:
    arguments = re.sub(r"^(self|cls)(, /)?(, )?", "", ast.unparse(node.args))
    arguments = re.sub(r"(?<=\S)=(?=\S)", " = ", arguments)
    returns = "" if node.returns is None else ast.unparse(node.returns).strip("'")
    return f"{name}({arguments})" + (f" -> {returns}" if returns not in ("", "None") else "")


def _prose(doc: str | None) -> str:
    """A docstring, with its examples fenced."""
    parts = inspect.cleandoc(doc or "").split("\n\n")
    return "\n\n".join(f"```pycon\n{part}\n```" if part.startswith(">>>") else part for part in parts)


def _remark(module: str, node: ast.stmt) -> str:
    comment = _source(module)[0][(node.end_lineno or 1) - 1][node.end_col_offset :].partition("# ")[2]
    return comment[:1].upper() + comment[1:] + "." * bool(comment)


def _member(module: str, owner: type, name: str, node: ast.stmt, after: ast.stmt | None) -> tuple[str, str]:
    """How a method, property or field is written, and what is said of it."""
    value = inspect.getattr_static(owner, name, None)
    if isinstance(node, ast.FunctionDef):
        is_property = isinstance(value, property | functools.cached_property)
        heading = (
            f"{name}: {ast.unparse(node.returns or ast.Constant(None))}" if is_property else _signature(name, node)
        )
        return f"{owner.__name__}." * isinstance(value, staticmethod) + heading, ast.get_docstring(node) or ""
    if not isinstance(node, ast.AnnAssign):
        return name, value.__doc__ if hasattr(value, "__get__") else _remark(module, node)
    heading = f"{name}: {ast.unparse(node.annotation)}"
    if field := getattr(owner, "__dataclass_fields__", {}).get(name):
        heading += f" = {field.default!r}" if hasattr(owner, name) and not hasattr(value, "__get__") else ""
    if isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant):
        return heading, str(after.value.value)
    return heading, (field.metadata.get("description") if field else None) or _remark(module, node)


def _class(module: str, owner: type, node: ast.ClassDef) -> Iterator[str]:
    bases = ", ".join(map(ast.unparse, node.bases))
    made = [part for part in node.body if isinstance(part, ast.FunctionDef) and part.name == "__init__"]
    yield f"`{_signature(node.name, made[0])}`" if made else f"`class {node.name}{f'({bases})' * bool(bases)}`"
    yield _prose(ast.get_docstring(node))
    members = [
        _member(module, owner, name, part, after)
        for part, after in pairwise([*node.body, None])
        if part is not None
        for name in _names(part)
        if not name.startswith("_")
    ]
    yield "\n".join(f"- `{heading}`" + f": {' '.join(doc.split())}" * bool(doc) for heading, doc in members)


def _entry(public: str, name: str, value: Any) -> Iterator[str]:
    module, node = _definition(public, name)
    yield f"### `{name}`"
    if isinstance(node, ast.ClassDef):
        yield from _class(module, value, node)
    elif isinstance(node, ast.FunctionDef):
        yield from (f"`{_signature(name, node)}`", _prose(ast.get_docstring(node)))
    else:
        plain = list(value) if isinstance(value, dict) else value
        shown = repr(plain) if isinstance(plain, int | tuple | list) else ast.unparse(node.value)
        yield f"`{shown}`. {_remark(module, node)}".strip()


def page() -> str:
    parts = [_INTRODUCTION.strip(), " · ".join(f"[`{name}`](#{name.replace('.', '')})" for name in MODULES)]
    seen: list[tuple[str, Any]] = []
    for public in MODULES:
        module = importlib.import_module(public)
        parts += [f"## `{public}`", _prose(module.__doc__)]
        for name in module.__all__:
            if (entry := (name, getattr(module, name))) not in seen:
                seen.append(entry)
                parts += _entry(public, *entry)
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
