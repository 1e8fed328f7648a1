import numpy as np
import pytest

from repcam.recognition.classifier import NONE_WEIGHT, SOFTNESS, TEMPERATURE, Classifier
from repcam.recognition.metric import Metric


def published(classes, radius):
    members = np.array([[x] for members in classes for x in members], np.float32)
    return Classifier(
        members, np.repeat(range(len(classes)), list(map(len, classes))), np.full(len(classes), radius)
    )


def test_equation_7_weighs_by_the_size_of_the_class():
    # Three of six against two of three: the smaller class wins, though the nearest member is the other's.
    classifier = published([[0.1, 0.2, 0.3, 5, 6, 7], [0.8, -0.9, 9]], 1.0)
    distances = classifier.distances(np.zeros(1))
    np.testing.assert_allclose(distances, [1 - 3 / 6, 1 - 2 / 3], atol=1e-6)
    assert classifier.decide(distances).label == 1


def test_equation_6_leaves_out_a_member_on_the_radius():
    assert published([[0.5, 1.0]], 1.0).distances(np.zeros(1)) == pytest.approx(0.5, abs=1e-6)


@pytest.mark.parametrize(("x", "label"), [(0.4, 0), (0.6, 1)])
def test_a_tie_goes_to_the_nearest_member(x, label):
    classifier = published([[0], [1]], 2.0)
    assert classifier.decide(classifier.distances(np.array([x]))).label == label


def test_with_nothing_in_the_radius_the_nearest_class_is_out_of_reach():
    classifier = published([[0], [10]], 1.0)
    assert classifier.decide(classifier.distances(np.array([7.0]))) == (1, 3, 0)


def test_in_a_learned_space_confidence_falls_toward_the_radius_and_toward_a_rival():
    members = np.array([[1, 0, 0], [0, 1, 0]], np.float32)
    classifier = Classifier(
        members,
        np.arange(2),
        np.full(2, 0.9),
        Metric(0, 1, np.eye(3), np.zeros((3, 3))),
        np.eye(2) / (1 - np.exp(-2 / SOFTNESS)),
    )
    points = np.array([(5, 0, 0), (1, 0.99, 0), (1, 0, 3)], float)
    sure, torn, strange = map(classifier.decide, classifier.distances(points))
    assert sure.relative_distance < 0.01 and sure.confidence > 0.99
    assert torn.relative_distance < 1 and 0.4 < torn.confidence < 0.55
    assert strange.relative_distance > 1
    assert strange.confidence < strange.relative_distance ** (-1 / TEMPERATURE) / NONE_WEIGHT
