"""The C++ core, in the best build that this CPU runs.

``LASSOTRACK_CPU=generic`` in the environment forces the baseline build.
"""

import os
from importlib import import_module

from lassotrack._native._cpu import best_level

LEVEL = os.environ.get("LASSOTRACK_CPU") or best_level()
if LEVEL not in ("generic", best_level()):
    raise ImportError(f"LASSOTRACK_CPU is {LEVEL!r}, but this CPU runs at most {best_level()!r}")

globals().update(
    (name, function)
    for name, function in vars(import_module(f"{__name__}._{LEVEL}")).items()
    if not name.startswith("_")
)
