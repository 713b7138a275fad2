import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs setitimer")

# Each of these would run for hours, so the test ends only if the call is stopped.
ENDLESS = {
    "ksvd": "lassotrack.ksvd(X, 50, 3, iterations=10**9, threads=threads)",
    "mjdl": "model.descend([X, X], labels, order, rates, options, threads)",
    "fisher": "_native.fisher_learn(X, X[:50].copy(), X[:, :50].copy(), 0.1, 0.1, 1.0, 10**9)",
    "lasso": "lassotrack.lasso(long, long[:1500] + 1, 1e-3, threads=threads)",
    "omp": "lassotrack.omp(long, long[:1500], 1500, threads=threads)",
    "masked": "lassotrack.lasso(long, long[:1500] + 1, 1e-3, threads=threads, mask=long > -1)",
    "joint": "lassotrack.joint_lasso([long, -long], [long[:1500] + 1] * 2, 1e-3, threads)",
    "online": "lassotrack.learn_dictionary(long, 1500, 1e-3, epochs=10**9, threads=threads)",
}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS)
def test_ctrl_c_stops_a_long_call_and_leaves_the_core_usable(python, call, threads):
    result = python(f"""
        import signal
        import numpy as np
        import lassotrack
        from lassotrack import _native
        from lassotrack.solvers.mjdl import JointDictionaries, LearnerOptions

        random, threads = np.random.default_rng(0), {threads}
        X, labels = random.standard_normal((100, 300), np.float32), np.arange(100) % 2
        options = LearnerOptions(ksvd_iterations=0)
        model = JointDictionaries.initialise([X[:2], X[:2]], labels[:2], options, random, 1)
        order, rates = np.zeros(10**7, np.int64), np.zeros(10**7)
        long = random.standard_normal((8000, 1500))

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.4)
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped", lassotrack.lasso(np.ones((99, 1)), [[1]], 0.5, threads=2).sum())
    """)
    assert result.stdout == "stopped 49.5\n", result.stderr
