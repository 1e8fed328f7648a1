import numpy as np
import pytest

from repcam.recognition.classifier import TEMPERATURE
from repcam.recognition.recipe import DEFAULT
from repcam.training.examples import choices
from repcam.training.others import other_motion
from repcam.training.radii import Trial, fit_temperature, soft_radius
from tests.rig import training

FAR = np.full(50, 1.4)


def trials(label, low, high):
    return [Trial(label, np.array([distance, 1.4])) for distance in np.linspace(low, high, 20)]


def test_a_radius_stops_short_of_other_motion_however_far_its_own_clips_lie():
    others = np.linspace(0.7, 1.4, 100)
    assert np.mean(others < soft_radius(trials(0, 0.8, 1.2), others)) <= 0.05


def test_with_room_a_radius_holds_its_own_clips_and_no_activity_that_was_left_out():
    assert 0.4 < soft_radius(trials(0, 0.2, 0.4) + trials(None, 0.7, 1.2), FAR) < 0.7


def test_confidence_is_lower_where_left_out_activities_got_in():
    clean = fit_temperature(trials(0, 0.6, 0.85), 0.9)
    assert clean < TEMPERATURE < fit_temperature(trials(0, 0.6, 0.85) + trials(None, 0.6, 0.85), 0.9)


@pytest.mark.parametrize("known", [("sawing",), ("hammering", "sawing")])
def test_few_of_the_shipped_other_motions_are_given_a_name(known):
    classifier, others = training.model(*known).classifier, other_motion(choices(DEFAULT)[0])
    assert len(others) > 100 and (classifier.distances(others) < classifier.radii).any(axis=1).mean() <= 0.05
