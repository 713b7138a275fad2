import numpy as np

from lassotrack.evaluation.scoring.failures import failure_starts


def test_a_failure_is_a_lasting_loss():
    blip, loss, flicker = [0] * 4, [0, 0, np.nan, 0, 0, 0], [0.2, *[0] * 6]
    overlaps = np.array([1, *blip, 1, *loss, *flicker, 0.8, 0, 0])
    assert failure_starts(overlaps) == [6, 20]
