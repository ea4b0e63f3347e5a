"""The library's public names: what the API reference shows, and what a notebook may import."""

import ast
import inspect
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

from reprolib.files import PACKAGE

# Every name without a leading underscore in these packages' modules is public.
OPEN_PACKAGES = ("evaluation", "datasets.synthetic", "plots", "textbook")


@dataclass(frozen=True)
class Public:
    """A function, class or constant: where to import it from, and where it is defined."""

    module: str
    name: str
    home: str

    @property
    def path(self) -> str:
        """The dotted name."""
        return f"{self.module}.{self.name}"

    @property
    def thing(self) -> Any:
        """The object itself."""
        return getattr(import_module(self.module), self.name)

    def members(self) -> dict[str, Any]:
        """A class's public methods and properties, less those that other libraries give it."""
        found: dict[str, Any] = {}
        for owner in self.thing.__mro__ if inspect.isclass(self.thing) else ():
            if owner.__module__.startswith("reprolib."):
                for name, member in vars(owner).items():
                    found.setdefault(name, member)
        return {
            name: member
            for name, member in found.items()
            if not name.startswith("_")
            and (is_property(member) or _is_our_method(self.thing, name))
        }


def is_property(member: object) -> bool:
    """Whether a member of a class is read, not called."""
    return isinstance(member, property | cached_property)


def _is_our_method(owner: type, name: str) -> bool:
    member = getattr(owner, name, None)
    return inspect.isroutine(member) and str(member.__module__).startswith("reprolib.")


def definitions(module: ModuleType) -> dict[str, ast.stmt]:
    """The statement that defines each public function, class and constant of a module."""
    found: dict[str, ast.stmt] = {}
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            found[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name) and target.id.isupper() and len(target.id) > 1:
                found[target.id] = node
    return {name: node for name, node in found.items() if not name.startswith("_")}


def _imports(module: str, path: str) -> Iterator[Public]:
    """The names that a package's ``__init__`` file takes from its modules."""
    for node in ast.parse((PACKAGE / path).read_bytes()).body:
        if isinstance(node, ast.ImportFrom):
            home = f"{module}.{node.module}" if node.level else str(node.module)
            yield from (Public(module, alias.name, home) for alias in node.names)


def public_names() -> list[Public]:
    """Every public name, once, under the shortest path that reaches it."""
    names = [
        *_imports("reprolib", "__init__.pyi"),
        *_imports("reprolib.plots", "plots/__init__.py"),
    ]
    for package in OPEN_PACKAGES:
        for found in pkgutil.iter_modules(import_module(f"reprolib.{package}").__path__):
            if not found.name.startswith("_"):
                module = import_module(home := f"reprolib.{package}.{found.name}")
                listed = getattr(module, "__all__", None)
                defined = (name for name in definitions(module) if not listed or name in listed)
                names += [Public(home, name, home) for name in defined]
    for home, name in (
        ("reprolib.publishing.page", "Page"),
        ("reprolib.publishing.ledger", "Ledger"),
    ):
        names.append(Public(home, name, home))
    first: dict[tuple[str, str], Public] = {}
    for public in names:
        first.setdefault((public.home, public.name), public)
    return list(first.values())
