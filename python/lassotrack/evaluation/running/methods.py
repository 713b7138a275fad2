"""Trackers to evaluate: ours, named by text such as `mjdl:learning_rate=0`, and anyone else's."""

import copy
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from lassotrack import trackers


@dataclass(frozen=True)
class Method:
    """A named way to make trackers: any objects with `init(frame, box)` and `update(frame)`.

    `factory` is called once for each run, with `seed=` if it has a parameter of that name.
    Finished runs are reused only under the same name and `version`, and never if that is None:
    only you know when your tracker has changed.
    """

    name: str
    factory: Callable[..., Any]
    version: str | None = None

    def create(self, seed: int) -> Any:
        """A new tracker."""
        try:
            seeded = "seed" in inspect.signature(self.factory).parameters
        except ValueError:  # an extension's function
            seeded = False
        if seeded and "seed" not in getattr(self.factory, "keywords", ()):
            return self.factory(seed=seed)
        return self.factory()


Methods = str | Method | Iterable[Any] | Mapping[str, Any]


def as_methods(methods: Methods) -> list[Method]:
    if isinstance(methods, Mapping):
        return [_as_method(item, name) for name, item in methods.items()]
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        methods = [methods]
    return [_as_method(item) for item in methods]


def parse_method(text: str) -> Method:
    """`[NAME=]METHOD[:OPTION=VALUE,...]`, where `+` joins the items of a list."""
    head, _, settings = text.partition(":")
    name, _, method = (part.strip() for part in head.rpartition("="))
    texts = {}
    for setting in filter(str.strip, settings.split(",")):
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ValueError(f"{text}: write {key!r} as OPTION=VALUE, and join lists with +")
        texts[key] = value
    threads = texts.pop("threads", None)
    options = trackers.parse_options(method, texts)
    if threads is not None:
        if not threads.isdecimal():
            raise ValueError(f"threads must be an integer, not {threads!r}")
        options["threads"] = int(threads)
    factory = partial(trackers.create, method, **options)
    factory()  # a mistake is reported once, now, and not by every run
    settled = ",".join(f"{key}={value!r}" for key, value in sorted(options.items()))
    return Method(name or text.strip(), factory, version=f"{method}:{settled}".rstrip(":"))


def _as_method(item: Any, name: str | None = None) -> Method:
    if isinstance(item, str):
        item = parse_method(item)
    if isinstance(item, Method):
        return Method(name or item.name, item.factory, item.version)
    if not isinstance(item, type) and hasattr(item, "init") and hasattr(item, "update"):
        name = name or type(item).__name__
        try:
            return Method(name, partial(copy.deepcopy, copy.deepcopy(item)))
        except TypeError:
            raise TypeError(f"{name} cannot be copied: pass a function that makes it") from None
    if not callable(item):
        raise TypeError(f"{item!r} is not a method's name, a tracker or a function that makes one")
    return Method(name or str(getattr(item, "__name__", "tracker")), item)
