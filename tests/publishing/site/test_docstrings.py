"""Every public name is documented in full. pytest runs the examples as doctests."""

import inspect
import re
from dataclasses import is_dataclass

import pytest

from reprolib.publishing.site.public_names import is_property, public_names


def documented():
    for public in public_names():
        if not public.name.isupper():
            yield public.path, public.thing
            for name in public.members():
                yield f"{public.path}.{name}", getattr(public.thing, name)


def sections(docstring):
    _, *parts = re.split(r"(?m)^(\w[\w ]*)\n-{3,}\n", docstring)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def listed(section):
    lines = (line.partition(" :")[0] for line in section.splitlines() if line[:1].strip())
    return {name.strip("\\* ") for line in lines for name in line.split(",")}


def faults(thing):
    docstring = inspect.getdoc(thing)
    if not docstring:
        return ["no docstring"]
    # Textbook code stays a page long. Its chapter explains it, and runs it on an example.
    if is_property(thing) or thing.__module__.startswith("reprolib.textbook."):
        return []
    parts, signature = sections(docstring), inspect.signature(thing)
    taken = {name for name in signature.parameters if name != "self" and name[0] != "_"}
    named = listed(parts.get("Parameters", ""))
    fields = listed(parts.get("Attributes", "")) if is_dataclass(thing) else set()
    found = [f"Parameters lacks {name}" for name in sorted(taken - named - fields)]
    found += [f"Parameters has the unknown {name}" for name in sorted(named - taken)]
    returns = not inspect.isclass(thing) and signature.return_annotation not in (None, "None")
    if returns and not {"Returns", "Yields"} & parts.keys():
        found.append("no Returns")
    return found if ">>>" in parts.get("Examples", "") else [*found, "no example"]


@pytest.mark.parametrize("thing", [pytest.param(thing, id=path) for path, thing in documented()])
def test_a_docstring_has_parameters_returns_and_an_example(thing):
    assert faults(thing) == []


def test_the_check_finds_each_fault():
    def double(number: int) -> int:
        """Double a number.

        Parameters
        ----------
        value : int
        """

    assert faults(double) == [
        "Parameters lacks number",
        "Parameters has the unknown value",
        "no Returns",
        "no example",
    ]
