import os
from pathlib import Path

import pytest
from hypothesis import settings

# There is a test process on each core, so the threads of BLAS would only spin against each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real, annotated video named by LASSOTRACK_DATA."""
    folder = os.environ.get("LASSOTRACK_DATA")
    if not folder:
        pytest.skip("set LASSOTRACK_DATA to run the tests on real video")
    return Path(folder).resolve()
