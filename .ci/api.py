"""Prints the API reference, made from the docstrings of the installed package:

python .ci/api.py > docs/api.md
"""

import dataclasses
import functools
import importlib
import inspect
import itertools
import re
from collections.abc import Iterator
from typing import Any

from lassotrack.base.options import Options

SECTIONS = {
    "Trackers": (
        "lassotrack",
        "create load Tracker Result MultiTracker GuidedOptions MjdlOptions FisherOptions",
    ),
    "Tracking a file": ("lassotrack.pipeline", "track Tracking Keyframe Row Summary Stretch"),
    "Sources": ("lassotrack.media", "open_source Source StreamSource Frame DamagedSource"),
    "Solvers": ("lassotrack", "lasso omp joint_lasso Coder learn_dictionary ksvd"),
    "Estimators": ("lassotrack.estimators", "KSVD OnlineDictionary MJDLClassifier"),
    "Evaluation": (
        "lassotrack.evaluation",
        "evaluate Method Report paired_bootstrap Difference Got10kTracker",
    ),
}
#: Classes that are handed to the caller, who never makes one.
GIVEN = {"Tracker", "Tracking", "Source", "Report", "DamagedSource"}


def prose(thing: Any) -> str:
    text = re.sub(r":\w+:`([^`]+)`", r"`\1`", inspect.cleandoc(thing.__doc__ or ""))
    return re.sub(r"docs/(\w+\.md)", r"[\1](\1)", text.replace("``", "`"))


def parameters(function: Any) -> str:
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(bare))


def fields(kind: type) -> Iterator[str]:
    """A record's fields, each with the `#:` comment above it."""
    comment: list[str] = []
    for line in inspect.getsource(kind).splitlines():
        if line.lstrip().startswith("#:"):
            comment.append(line.strip()[3:])
            continue
        named = re.match(r"    ([a-z]\w*): |        self\.([a-z]\w*)[ :]", line)
        if named and (named[1] or comment):
            meaning = " ".join(comment).replace("``", "`")
            yield f"- `{named[1] or named[2]}`{': ' * bool(meaning)}{meaning}"
        comment = []


def options(kind: type[Options]) -> Iterator[str]:
    yield "| Option | Default | Range |\n|---|---|---|"
    for field in sorted(dataclasses.fields(kind), key=lambda field: field.name):
        bounds = "{:g} to {:g}".format(*field.metadata["range"]) if field.metadata else ""
        yield f"| `{field.name}` | `{field.default!r}` | {bounds} |"


def members(kind: type) -> Iterator[str]:
    ours = [base for base in kind.__mro__ if base.__module__.startswith("lassotrack")]
    for name in dict.fromkeys(itertools.chain.from_iterable(map(vars, ours))):
        member = inspect.getattr_static(kind, name)
        if name.startswith("_") or name in getattr(kind, "_fields", ()):
            continue
        if isinstance(member, property | functools.cached_property) and member.__doc__:
            yield f"**`{name}`**: {prose(member)}"
        elif inspect.isfunction(member) and member.__doc__:
            yield f"**`{name}{parameters(member)}`**: {prose(member)}"


def entry(name: str, thing: Any) -> Iterator[str]:
    if not thing.__doc__ or thing.__doc__.startswith(f"{name}("):
        raise SystemExit(f"{name} has no docstring")
    yield f"### `{name}`"
    is_record = dataclasses.is_dataclass(thing) or hasattr(thing, "_fields")
    if name not in GIVEN and not is_record:
        yield f"```text\n{name}{parameters(thing)}\n```"
    yield prose(thing)
    if isinstance(thing, type):
        yield "\n".join(options(thing) if issubclass(thing, Options) else fields(thing))
        yield from () if issubclass(thing, Options) else members(thing)


def main() -> None:
    blocks = ["# API reference", "This page is made from the docstrings, by `python .ci/api.py`."]
    for title, (module, names) in SECTIONS.items():
        blocks += f"## {title}", f"These are in `{module}`."
        for name in names.split():
            blocks += entry(name, getattr(importlib.import_module(module), name))
    print("\n\n".join(filter(None, blocks)))


if __name__ == "__main__":
    main()
