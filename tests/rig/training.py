"""Models of rendered scenes, trained once in a test run."""

import functools

from repcam.bundle.clips import Clip
from repcam.config.schema import ZoneConfig
from repcam.events import Cycle
from repcam.motion.tracer import trace_frames
from repcam.pipeline import Pipeline
from repcam.recognition.recipe import DEFAULT
from repcam.training.examples import make_example, mask_settings
from repcam.training.train import train
from repcam_tools import scenes

SMALL = scenes.Camera(width=160, height=120)


def example(name, frames, recipe=DEFAULT):
    trace = trace_frames(frames, mask_settings(recipe), recipe.colour)
    return make_example(Clip(f"{name}/{len(trace.cells)}", name, trace), recipe)


@functools.cache
def examples(activity):
    return [example(activity, scenes.workshop(activity, 6, seed, SMALL)) for seed in range(4)]


@functools.cache
def model(*activities):
    return train([one for activity in activities for one in examples(activity)], DEFAULT).model


def events(frames, model=None, **settings):
    pipeline = Pipeline(model, ZoneConfig(name="all", **settings))
    found = [event for frame in frames for event in pipeline.feed(frame)] + list(pipeline.finish("ended"))
    edges = [event for event in found if not isinstance(event, Cycle)]
    cycles = [event for event in found if isinstance(event, Cycle)]
    assert [cycle.count for cycle in cycles] == [n + 1 for stop in edges[1::2] for n in range(stop.count)]
    assert all(cycle.began_t <= cycle.ended_t <= cycle.t + 1e-6 for cycle in cycles)
    return edges
