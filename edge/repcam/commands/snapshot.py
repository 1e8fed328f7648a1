"""`repcam snapshot`"""

from contextlib import closing
from pathlib import Path

import click

from repcam.commands import options
from repcam.errors import InputError
from repcam.system.files import check_destination, replacing

_SETTLE_S = 1.0  # automatic exposure would show as motion everywhere


@click.command()
@options.installed_config
@options.bundle
@options.source
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="snapshot.jpg",
    show_default=True,
    metavar="FILE",
)
@click.option(
    "--seconds", type=click.FloatRange(0.1, 600), default=2, show_default=True, help="Time to watch."
)
def snapshot(
    config: Path | None, bundle: Path | None, source: str | None, output: Path, seconds: float
) -> None:
    """Save a picture with the zones and the motion drawn in.

    Zones are green, ignored areas blue, and whatever moved while it watched is red.
    """
    if output.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise InputError(f"{output}: a snapshot's name must end in .jpg or .png")
    check_destination(output)

    import cv2
    import numpy as np

    from repcam.config.schema import ZoneConfig
    from repcam.media.snapshot import draw
    from repcam.service import folders
    from repcam.service.borrow import borrow_frames
    from repcam.service.setup import Arguments, load_setup
    from repcam.service.view_store import camera_of, read_bearings
    from repcam.service.zones import Zones
    from repcam.view.correction import Corrector

    setup = load_setup(Arguments(config, bundle, source))
    inputs = (setup.source.address if setup.source.kind == "file" else None, *setup.config.bundles, config)
    if output.exists() and any(path and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: is a file that this snapshot reads; give -o another name")
    with closing(borrow_frames(setup.source, setup.config.camera, colour=True)) as frames:
        next(frames)  # a fault of the camera should not wait for the compiler
    click.echo("Loading the kernels, which the first time takes minutes on a Pi.", err=True)
    setup.models.warm_up(setup.config)
    zones = Zones()
    zones.configure(setup.config, setup.models)
    # As the daemon sees it, which may be following a knock.
    state, correct = folders.service_state_folder(config), Corrector()
    pose = read_bearings(state, camera_of(setup.source, setup.config)).pose
    settle_s = 0 if setup.source.kind == "file" else _SETTLE_S
    motion: dict[ZoneConfig, np.ndarray] = {}
    with closing(borrow_frames(setup.source, setup.config.camera, colour=True)) as frames:
        for frame in (correct(frame, pose) for frame in frames):
            zones.feed(frame)
            for area, zone in zip(setup.config.zones, zones, strict=True):
                mask = zone.pipeline.motion_mask()
                keep = frame.t > settle_s and area in motion and motion[area].shape == mask.shape
                motion[area] = mask | motion[area] if keep else mask.copy()
            picture = frame.colour
            if frame.t >= settle_s + seconds:
                break
    assert picture is not None
    with replacing(output) as draft:
        draft.write_bytes(
            cv2.imencode(output.suffix, draw(picture, motion, setup.config.ignore))[1].tobytes()
        )
    click.echo(output)
