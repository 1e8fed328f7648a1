"""`repcam demo`"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from repcam.errors import InputError
from repcam.system.files import check_destination


@click.command()
@click.option(
    "--keep",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Keep the clips, the bundle, the scene and the events in this new or empty folder.",
)
@click.option(
    "--picture", type=click.Path(path_type=Path), metavar="FILE.png", help="Save one annotated picture."
)
@click.option("--seed", default=0, type=click.IntRange(0), metavar="N", help="Other people and rooms.")
@click.option(
    "--web", is_flag=True, help="Serve the device's page instead, on a rendered bench and two machines."
)
@click.option(
    "--port", default=8080, type=click.IntRange(1, 65535), metavar="N", help="The page's.  [default: 8080]"
)
def demo(keep: Path | None, picture: Path | None, seed: int, web: bool, port: int) -> None:
    """Try repcam on a rendered workshop, with no camera.

    It renders clips of ten activities, builds a bundle, runs the daemon on an unseen scene, and shows the
    events beside the truth.
    """
    from repcam_tools.demo.page import run_page_demo
    from repcam_tools.demo.steps import run_demo

    if web and picture:
        raise InputError("--web saves no picture; leave out one of --web and --picture")
    if keep:
        if not keep.parent.is_dir() or (keep.exists() and (not keep.is_dir() or any(keep.iterdir()))):
            raise InputError(
                f"{keep}: cannot take the demo's files; give a new or empty folder in one that exists"
            )
        keep.mkdir(exist_ok=True)
    if picture:
        check_destination(picture, ".png", ".jpg")
    with TemporaryDirectory(prefix="repcam-demo-") as scratch:
        if web:
            run_page_demo((keep or Path(scratch)).absolute(), seed, port)
        else:
            run_demo(keep or Path(scratch), seed, picture)
    if keep:
        click.echo(f"The files are in {keep}")
