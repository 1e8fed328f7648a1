import subprocess
import sys
from itertools import combinations

import numpy as np

from repcam.bundle.clips import Clip, read_clips
from repcam.loading import load_model
from repcam.motion.tracer import trace_frames
from repcam.training.grouping import SAME_WORK, bout_vector
from repcam.training.teach import teach
from repcam_tools import scenes
from tests.rig import training


def takes(*activities):
    return [one.clip for activity in activities for one in training.examples(activity)]


def test_teaching_grades_each_take_and_writes_a_bundle(tmp_path):
    still = Clip("still", "sawing", trace_frames(scenes.still(2, 0, training.SMALL)))
    taught = teach([*takes("hammering", "sawing"), still])
    assert [take.grade for take in taught.findings.takes] == ["good"] * 8 + ["poor"]
    taught.write(path := tmp_path / "a.bundle")
    assert load_model(path).classes == ("hammering", "sawing") and len(read_clips(path)[1]) == 9


def test_bouts_of_one_activity_have_vectors_close_together():
    apart = {True: [], False: []}
    for first, second in combinations(takes("hammering", "sawing"), 2):
        distance = np.linalg.norm(bout_vector(first.trace) - bout_vector(second.trace))
        apart[first.activity == second.activity].append(distance)
    assert np.median(apart[True]) < SAME_WORK < min(apart[False])


def test_teaching_needs_only_the_base_install():
    code = "import sys; sys.modules.update(scipy=None, sklearn=None, repcam_tools=None, tqdm=None)"
    subprocess.run([sys.executable, "-c", f"{code}; import repcam.training.teach"], check=True)
