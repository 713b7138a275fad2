"""The pool as Python meets it. tests/cpp/pool_test.cpp tests its own contract."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lassotrack

PROBLEM = """
        import os, threading, time
        import numpy as np
        import lassotrack

        X = np.random.default_rng(0).standard_normal((300, 20))
        def solve():
            return lassotrack.lasso(X, X[:40], 0.5, threads=3)
        expected = solve()
"""


def test_several_callers_share_the_pool():
    X = np.random.default_rng(0).standard_normal((16, 300, 20))
    with ThreadPoolExecutor(4) as callers:
        found = list(callers.map(lambda x: lassotrack.lasso(x, x[:40], 0.5, threads=3), X))
    np.testing.assert_array_equal(found, [lassotrack.lasso(x, x[:40], 0.5) for x in X])


def test_an_error_in_any_block_reaches_the_caller():
    for row in range(0, 500, 37):
        X = np.ones((500, 3))
        X[row] = np.nan
        with pytest.raises(ValueError, match="X must be finite"):
            lassotrack.lasso(X, np.eye(3), 0.1, threads=4)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_has_a_working_pool(python):
    result = python(f"""{PROBLEM}
        for _ in range(10):
            solve()
            if (child := os.fork()) == 0:
                os._exit(0 if np.array_equal(solve(), expected) else 1)
            print(os.waitpid(child, 0)[1], end="")
    """)
    assert result.stdout == "0" * 10, result.stderr


def test_the_interpreter_exits_cleanly_while_a_daemon_thread_solves(python):
    result = python(f"""{PROBLEM}
        def forever():
            while True:
                lassotrack.lasso(X[:20], X[:40], 0.5)
        threading.Thread(target=forever, daemon=True).start()
        time.sleep(0.05)
    """)
    assert (result.returncode, result.stderr) == (0, "")
