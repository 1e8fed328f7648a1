import numpy as np
import pytest

from repcam.recognition.features.folding import fold

DOWN, UP = 2, 6


def stroke(cycles=4, samples=20, start=0, hold=0):
    """Down through the left regions and up through the right ones, with `hold` still samples between."""
    swing = np.sin(2 * np.pi * (np.arange(samples) + 0.5) / samples)
    one = np.zeros((samples, 9, 8))
    one[:, 3, DOWN], one[:, 5, UP] = np.maximum(swing, 0), np.maximum(-swing, 0)
    one = np.insert(one.reshape(samples, 72), [samples // 2] * hold, 0, axis=0)
    directions = np.roll(np.tile(one, (cycles, 1)), -start, axis=0)
    return np.arange(len(directions) + 1) / 25, np.column_stack([directions.sum(axis=1), directions])


def test_the_first_phase_is_the_middle_of_the_way_down():
    folded = fold(*stroke(), 6).reshape(6, 9, 8)
    assert (folded[:, 3, DOWN].argmax(), folded[:, 5, UP].argmax()) == (0, 3)


@pytest.mark.parametrize("change", [{"samples": 50}, {"start": 7}, {"hold": 30}, {"cycles": 9}])
def test_tempo_holds_and_the_first_phase_drop_out(change):
    plain, changed = fold(*stroke(), 6), fold(*stroke(**change), 6)
    assert np.linalg.norm(changed - plain) < 0.15 * np.linalg.norm(plain)


def test_no_motion_folds_to_zeros():
    assert not fold(np.arange(5.0), np.zeros((4, 73)), 6).any()
