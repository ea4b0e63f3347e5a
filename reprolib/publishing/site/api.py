"""The API reference: its directives, and a Sphinx extension that keeps its entries readable."""

import ast
import inspect
import re
import textwrap
from dataclasses import is_dataclass
from importlib import import_module
from typing import Any

from sphinx.application import Sphinx

from reprolib.publishing.markup import myst_table
from reprolib.publishing.site.public_names import Public, definitions, is_property, public_names

_SECTIONS = {
    "decisions": "Decisions",
    "roughsets": "Rough sets",
    "trees": "Decision trees",
    "graphical": "Graphical models",
    "scenes": "Scenes",
    "dynamic": "Dynamic classifiers",
    "evaluation": "Evaluation",
    "inputs": "Preparing inputs",
    "io": "Reading files",
    "datasets": "Data sets",
    "textbook": "Textbook code",
    "plots": "Plots",
    "publishing": "Writing a chapter",
}


def _is_constant(public: Public) -> bool:
    return public.name.isupper()


def _constant_source(public: Public) -> str:
    """A constant's definition with the comments round it, as it stands in its file."""
    module = import_module(public.home)
    node, lines = definitions(module)[public.name], inspect.getsource(module).splitlines()
    start = node.lineno - 1
    while lines[start - 1].startswith("#"):
        start -= 1
    return "\n".join(lines[start : node.end_lineno])


def _directive(public: Public) -> str:
    start = f".. currentmodule:: {public.module}\n\n"
    if _is_constant(public):
        code = textwrap.indent(_constant_source(public), " " * 6)
        return f"{start}.. py:data:: {public.name}\n\n   .. code-block:: python\n\n{code}\n"
    if not inspect.isclass(public.thing):
        return f"{start}.. autofunction:: {public.name}\n"
    return f"{start}.. autoclass:: {public.name}\n" + "".join(
        f"\n   .. auto{'property' if is_property(member) else 'method'}:: {name}\n"
        for name, member in public.members().items()
    )


def _summary(public: Public) -> list[str]:
    first = "A constant." if _is_constant(public) else inspect.getdoc(public.thing) or ""
    sentence = " ".join(first.partition("\n\n")[0].split()).replace("|", r"\|")
    return [f"`{public.path.removeprefix('reprolib.')}`", sentence]


def api_reference(*, printed: bool) -> str:
    """Every public name by package: in full for the site, and in a line each for print."""
    sections: dict[str, list[Public]] = {package: [] for package in _SECTIONS}
    for public in public_names():
        sections.setdefault(public.home.split(".")[1], []).append(public)
    parts = []
    for package, names in sections.items():
        parts.append(f"## {_SECTIONS.get(package, package.title())}\n")
        if printed:
            parts.append(myst_table("names", ["Name", "Summary"], map(_summary, names)))
        else:
            parts.append("````{eval-rst}\n" + "\n".join(map(_directive, names)) + "````\n")
    return "\n".join(parts)


def _definition(thing: Any) -> Any:
    return ast.parse("if 1:\n" + textwrap.indent(inspect.getsource(thing), " ")).body[0].body[0]  # type: ignore[attr-defined]


class _Unquote(ast.NodeTransformer):
    """Drop the quotes round an annotation that names a type before it exists."""

    def visit_arg(self, node: ast.arg) -> ast.arg:
        if isinstance(node.annotation, ast.Constant):
            node.annotation = ast.Name(str(node.annotation.value))
        return node


def _written_signature(
    _app: Sphinx, what: str, _name: str, thing: Any, *_: Any
) -> tuple[str, str | None] | None:
    """Types as the source writes them. Evaluated, ``ArrayLike`` alone would fill five lines."""
    if what == "class" and (is_dataclass(thing) or issubclass(thing, tuple)):
        fields = [node for node in _definition(thing).body if isinstance(node, ast.AnnAssign)]
        shown = (
            f"{ast.unparse(field.target)}: {ast.unparse(field.annotation).strip(chr(39))}"
            + (f" = {ast.unparse(field.value)}" if isinstance(field.value, ast.Constant) else "")
            + (" = ..." if field.value and not isinstance(field.value, ast.Constant) else "")
            for field in fields
            if not ast.unparse(field.target).startswith("_")
        )
        return f"({', '.join(shown)})", None
    function = thing.__init__ if what == "class" else thing
    if what == "property" or not inspect.isroutine(function) or function is object.__init__:
        return None
    node = _Unquote().visit(_definition(inspect.unwrap(function)))
    node.args.args = [arg for arg in node.args.args if arg.arg not in ("self", "cls")]
    returns = None if what == "class" or not node.returns else ast.unparse(node.returns).strip("'")
    return f"({ast.unparse(node.args)})", returns


def _keep_underscores(_app: Sphinx, *arguments: Any) -> None:
    """In prose, reStructuredText would take a bare ``edges_`` for a link."""
    lines, in_example = arguments[-1], False
    for number, line in enumerate(lines):
        in_example = bool(line.strip()) and (in_example or line.lstrip().startswith(">>>"))
        if not in_example:
            lines[number] = re.sub(
                r"(`+).*?\1|(?<=[^\W_])_(?!\w)", lambda m: m[0] if m[1] else r"\_", line
            )


def setup(app: Sphinx) -> dict[str, bool]:
    """Called by Sphinx."""
    app.connect("autodoc-process-signature", _written_signature)
    app.connect("autodoc-process-docstring", _keep_underscores, priority=600)  # after Napoleon
    return {"parallel_read_safe": True}
