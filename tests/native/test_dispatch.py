"""The choice between the generic and AVX2 builds, and what importing the package loads."""

import json
import os
import platform
import shutil
from pathlib import Path

import numpy as np
import pytest

REPORT = """
    import json
    import numpy as np
    import lassotrack
    from lassotrack import _native

    random = np.random.default_rng(0)
    X, D = random.standard_normal((5, 20)), random.standard_normal((30, 20))
    codes = lassotrack.lasso(X, D, 0.5), lassotrack.omp(X, D, 4)
    frame = random.integers(0, 256, (16, 20, 3), np.uint8).repeat(6, axis=0).repeat(6, axis=1)
    tracker = lassotrack.create()
    tracker.init(frame, (40, 30, 32, 32))
    box = tracker.update(np.roll(frame, 3, axis=1)).box
    print(json.dumps([_native.LEVEL, np.array(codes).tolist(), box]))
"""
# Leaves out the package's own __init__, and so NumPy, which is slow to emulate.
CORE_ALONE = """
    import sys
    from importlib.util import find_spec, module_from_spec

    sys.modules["lassotrack"] = module_from_spec(find_spec("lassotrack"))
    from lassotrack._native import LEVEL
    print(LEVEL)
"""


def report(result):
    assert result.returncode == 0, result.stderr
    level, codes, box = json.loads(result.stdout)
    np.testing.assert_allclose(box, (43, 30, 32, 32), atol=2.5)
    return level, codes


def test_the_generic_build_can_be_forced_and_agrees_with_the_best(python):
    _, expected = report(python(REPORT, LASSOTRACK_CPU=""))
    level, codes = report(python(REPORT, LASSOTRACK_CPU="generic"))
    assert level == "generic"
    np.testing.assert_allclose(codes, expected, atol=1e-10)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
@pytest.mark.skipif(not shutil.which("qemu-x86_64"), reason="needs qemu-user")
class TestOnEmulatedProcessors:
    @pytest.mark.skipif(
        "OPENBLAS_CORETYPE" in os.environ, reason="NumPy is held to kernels that this CPU may lack"
    )
    def test_one_without_avx_solves_and_tracks(self, python):
        level, codes = report(python(REPORT, ["qemu-x86_64", "-cpu", "Nehalem"], LASSOTRACK_CPU=""))
        assert level == "generic"
        np.testing.assert_allclose(codes, report(python(REPORT))[1], atol=1e-10)

    @pytest.mark.parametrize("cpu", ["Nehalem", "SandyBridge", "Haswell,-fma", "Haswell,-xsave"])
    def test_one_that_lacks_any_part_of_avx2_loads_the_generic_build(self, python, cpu):
        result = python(CORE_ALONE, ["qemu-x86_64", "-cpu", cpu], LASSOTRACK_CPU="")
        assert result.stdout == "generic\n", result.stderr

    def test_one_without_avx_refuses_the_avx2_build(self, python):
        result = python(CORE_ALONE, ["qemu-x86_64", "-cpu", "Nehalem"], LASSOTRACK_CPU="avx2")
        assert "this CPU runs at most 'generic'" in result.stderr


@pytest.mark.skipif(not Path("/proc/cpuinfo").exists(), reason="needs Linux")
def test_the_best_build_is_the_one_that_the_kernel_reports(python):
    has_avx2 = {"avx2", "fma"} <= set(Path("/proc/cpuinfo").read_text().split())
    result = python(CORE_ALONE, LASSOTRACK_CPU="")
    assert result.stdout.strip() == ("avx2" if has_avx2 else "generic")


def test_an_unknown_level_is_named(python):
    assert "LASSOTRACK_CPU is 'sse9'" in python("import lassotrack", LASSOTRACK_CPU="sse9").stderr


def test_importing_loads_no_heavy_library(python):
    loaded = set(python("import sys, lassotrack; print(*sys.modules)").stdout.split())
    assert "lassotrack" in loaded
    assert not loaded & {"av", "cv2", "matplotlib", "scipy", "sklearn"}
