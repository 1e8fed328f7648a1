"""`repcam classify`"""

from pathlib import Path

import click

from repcam.commands import videos as each


@click.command()
@click.argument("bundle", type=click.Path(path_type=Path, readable=False))
@each.argument
@each.as_json
@click.option("--closed-set", is_flag=True, help="Always name the nearest activity, never idle or unknown.")
def classify(bundle: Path, videos: tuple[str, ...], as_json: bool, closed_set: bool) -> None:
    """Name and count the activity in videos."""
    from repcam.bundle import load_model
    from repcam.clip.answer import classify_trace, trace_video
    from repcam.recogniser import warm_up

    def answer(path: Path) -> each.Fields:
        trace = trace_video(path, model.masks, model.needs_colour)
        activity, confidence, count = classify_trace(model, trace, closed_set=closed_set)
        return {
            "activity": activity,
            "confidence": confidence,
            "cadence_hz": count.cadence_hz,
            "count": count.cycles,
            "estimated": count.estimated,
        }

    model = load_model(bundle)
    warm_up(model)
    each.answer_each(videos, answer, as_json)
