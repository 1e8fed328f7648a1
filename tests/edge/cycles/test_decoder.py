from dataclasses import replace

import numpy as np
import pytest

from repcam.cycles import parameters as tuned
from repcam.cycles.decoder import Decoder
from repcam.cycles.history import History
from repcam.cycles.template import STATES, seed
from repcam.cycles.trellis import KEPT
from repcam.motion.trace import BRIGHTER, CELL_COLUMNS, COLUMN, DARKER, DIRECTIONS, MOMENT_COLUMNS, ROW, Trace
from tests.rig import made_up, twin_decoder

RIGHT, DOWN = 0, 2  # of the eight directions


def strokes(rng, *cycles):
    """Each cycle is a patch's direction out, and its frames out and back. None is still."""
    tables = []
    for direction, frames in cycles:
        for frame in range(frames):
            table = np.zeros((0 if direction is None else 4, CELL_COLUMNS), np.uint8)
            if len(table):
                table[:, ROW], table[:, COLUMN] = (4, 4, 5, 5), (8, 9, 8, 9)
                table[:, DIRECTIONS:BRIGHTER] = rng.integers(0, 3, (4, 8))
                table[:, DIRECTIONS + direction + 4 * (2 * frame >= frames)] = 400 // frames
                table[:, BRIGHTER] = table[:, DARKER] = 200 // frames
            tables.append(table)
    offsets, moments = (
        np.cumsum([0, *map(len, tables)]),
        np.zeros((len(tables), 0, MOMENT_COLUMNS), np.float32),
    )
    return Trace((12, 16), np.arange(len(tables) + 1) / 30, offsets, np.concatenate(tables), moments)


def template(direction):
    history = made_up.history(strokes(np.random.default_rng(9), (direction, 20)))
    return seed(history, 0, 20, np.ones(history.lattice.nodes, np.float32))


def decoded(trace, templates, is_lenient=False):
    """The decoder, and each pass with the time at which it was given out."""
    decoder = Decoder(History(templates[0].lattice, 3, 0), len(templates))
    for slot, one in enumerate(templates):
        decoder.put(slot, one, 0, is_lenient)
    decoder.rewind(0, 0)
    given = [(sample.t, decoder.feed(sample)) for sample in trace.samples()]
    return decoder, [(t, one) for t, passes in given if passes is not None for one in passes]


@pytest.mark.parametrize("number", range(6))
def test_it_equals_its_twin(number):
    rng, known = np.random.default_rng(number), template(RIGHT)
    cycles = [(rng.choice([RIGHT, RIGHT, DOWN]), rng.integers(14, 28)) for _ in range(7)]
    trace = strokes(rng, (RIGHT, 20), *cycles, (None, 60))
    decoder, given = decoded(trace, [known], is_lenient=True)
    similarity, _ = twin_decoder.similarities(history := made_up.history(trace), known)
    last = np.arange(len(similarity))[-KEPT:]
    np.testing.assert_allclose(
        decoder.slots["similarities"][0, (last + 1) % KEPT], similarity[last], atol=2e-3
    )
    twin = twin_decoder.passes(history, known, tuned.STRICTNESS * known.likeness, 2 * tuned.AGAIN)
    assert len(twin) == 1 + sum(direction == RIGHT for direction, _ in cycles)
    np.testing.assert_allclose([one["edges"][::STATES] for _, one in given], twin, atol=0.01)


@pytest.mark.parametrize("number", range(6))
def test_it_equals_its_twin_where_unusual_passes_wait(number):
    rng, known = np.random.default_rng(number), replace(template(RIGHT), likeness=0.95)
    cycles = [(rng.choice([RIGHT, RIGHT, DOWN]), rng.choice([20, 22, 40])) for _ in range(6)]
    trace = strokes(rng, (RIGHT, 20), *cycles, *[(DOWN, 20)] * 3, (RIGHT, 40), (None, 60))
    decoder, given = decoded(trace, [known])
    costs = (decoder.slots[name][0] for name in ("threshold", "first", "tolerance", "refund"))
    twin = twin_decoder.passes(made_up.history(trace), known, *costs)
    assert 0 < len(twin) <= 1 + sum(direction == RIGHT for direction, _ in cycles)  # never the slow last one
    np.testing.assert_allclose([one["edges"][::STATES] for _, one in given], twin, atol=0.01)


def test_each_cycle_goes_to_its_own_template():
    rng = np.random.default_rng(0)
    slots = rng.integers(0, 2, 30).tolist()
    trace = strokes(rng, *(((RIGHT, DOWN)[slot], 20) for slot in slots), (None, 30))
    assert [one["slot"] for _, one in decoded(trace, [template(RIGHT), template(DOWN)])[1]] == slots


def test_a_lone_cycle_is_given_out_soon_after_it_ends():
    trace = strokes(np.random.default_rng(0), (None, 300), (RIGHT, 20), (None, 300))
    ((t, one),) = decoded(trace, [template(RIGHT)])[1]
    assert 0 < t - 320 / 30 < 0.5 and one["size"] == pytest.approx(1, abs=0.1)


def test_other_motion_in_its_place_is_no_cycle():
    assert (
        decoded(strokes(np.random.default_rng(0), *[(DOWN, 20)] * 20, (None, 30)), [template(RIGHT)])[1] == []
    )


def test_what_is_left_in_unused_rows_of_passes_changes_nothing():
    trace = strokes(np.random.default_rng(0), (DOWN, 20), (None, 900), *[(RIGHT, 20)] * 3, (None, 60))
    decoder = Decoder(History((known := template(RIGHT)).lattice, 3, 0), 1)
    decoder.put(0, known, 0)
    decoder.rewind(0, 0)
    decoder._passes["is_held"] = True
    given = [passes for passes in map(decoder.feed, trace.samples()) if passes is not None]
    assert sum(map(len, given)) == len(decoded(trace, [known])[1]) == 3
