import numpy as np
import pytest

from repcam.cycles import parameters
from repcam.cycles.alignment import DISTANCE, SCORE, TIME, Alignment, Path
from repcam.cycles.autocorrelation import Proposal
from repcam.cycles.template import Template
from tests.rig import made_up

PHASES, MATCH = 24, 0.3


def aligned(trace, frames):
    history = made_up.history(trace)
    focus = np.ones(history.lattice.nodes, np.float32)
    template, alignment = (
        Template(history.lattice, history.steps(0, frames), focus, PHASES, frames),
        Alignment(history, PHASES),
    )
    path = alignment.look_back(template, Proposal(0, frames, None, 0, 1), 100, MATCH, 100)
    return history, template, alignment, path


def twin(totals, template, longest):
    """The frame, distance and best score of each sample."""
    anchor, scores, samples = totals[0], np.zeros(PHASES), []
    for frame, here in enumerate(totals):
        (point,) = made_up.embedded([here - anchor], template)
        if (distance := np.linalg.norm(point)) < parameters.STEP / PHASES:
            continue
        anchor, point, distance = here, point * min(longest / distance, 1), min(distance, longest)
        options = [scores - MATCH * distance / 2]
        for move in range(1, min(len(template.chords), int(3 + 2 * PHASES * distance))):
            chords = sum(np.roll(template.loop, n, axis=0) for n in range(move))
            gain = 2 * chords @ point / (distance + np.linalg.norm(chords, axis=1))
            options.append(np.roll(scores, move).clip(0) + gain - MATCH * (distance + move / PHASES) / 2)
        scores = np.max(options, axis=0)
        samples.append((frame, distance, scores.max()))
    return np.array(samples).T


@pytest.mark.parametrize(("seed", "frames"), [(0, 5), (1, 12), (2, 40)])
def test_the_forward_pass_equals_its_twin(seed, frames):
    history, template, alignment, _ = aligned(made_up.trace(np.random.default_rng(seed), 90), frames)
    longest = parameters.GLITCH * max(parameters.STEP / PHASES, 1 / frames)
    at, distances, scores = twin(history.totals[0][:91], template, longest)
    notes = alignment.notes[1 : alignment.samples]
    np.testing.assert_allclose(notes[:, [TIME, DISTANCE, SCORE]].T, [at / 25, distances, scores], atol=1e-4)


@pytest.mark.parametrize("frames", [6, 17, 45])
def test_the_path_goes_round_once_a_cycle(frames):
    path = aligned(made_up.shuttle(frames, 5 * frames), frames)[-1]
    assert path.steps / PHASES == pytest.approx(5, abs=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_folding_equals_its_twin(seed):
    rng = np.random.default_rng(seed)
    _, template, alignment, _ = aligned(made_up.trace(rng, 90), 12)
    phases = np.cumsum([-7, 2, *rng.integers(0, 5, 40), 1])
    folded = alignment.fold(Path(3, phases.tolist()), template)

    moves, rows = np.diff(phases), slice(3, 3 + len(phases))
    steps = (np.diff(alignment.totals[rows], axis=0) / np.maximum(moves, 1)[:, None]).repeat(moves, axis=0)
    where = np.arange(phases[0], phases[-1]) % PHASES
    np.testing.assert_allclose(
        folded.steps, [steps[where == k].mean(axis=0) for k in range(PHASES)], atol=0.01
    )
    steps = steps.reshape(len(steps), 4, -1)
    new, old = (part[:, :3] * template.gains * 2 for part in (steps[PHASES:], steps[:-PHASES]))
    steady = 2 * (folded.steps.mean(axis=0).reshape(4, -1)[:3] * template.gains * 2) ** 2
    shared, energy = (part.mean(axis=0) - steady for part in (2 * new * old, new**2 + old**2))
    agreement = shared.sum(axis=0), energy.clip(0).sum(axis=0)
    np.testing.assert_allclose(folded.agreement, agreement, rtol=1e-3, atol=1e-3)
    light = steps[:, 2].cumsum(axis=0)
    np.testing.assert_allclose(folded.slip, (light[PHASES:] - light[:-PHASES]).var(axis=0), rtol=1e-2)
    np.testing.assert_allclose(folded.pixels, steps[:, 3] @ template.focus, rtol=1e-4)
    assert folded.seconds.sum() == pytest.approx(np.ptp(alignment.notes[rows, TIME]))
