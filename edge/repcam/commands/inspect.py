"""`repcam inspect`"""

from pathlib import Path

import click


@click.command()
@click.argument("bundle", type=click.Path(path_type=Path, readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print the manifest as JSON.")
def inspect(bundle: Path, as_json: bool) -> None:
    """Show what a bundle holds."""
    import msgspec

    from repcam.bundle.read import open_bundle, read_manifest
    from repcam.loading import load_model
    from repcam.recognition.recipe import load_recipe

    members, features = (model := load_model(bundle)).classifier.members.shape
    with open_bundle(bundle) as archive:
        manifest = read_manifest(archive)
    if as_json:
        click.echo(msgspec.json.encode(manifest))
        return
    base = msgspec.structs.asdict(load_recipe(model.recipe.base))
    changes = [
        f"{key} {value}" for key, value in msgspec.structs.asdict(model.recipe).items() if value != base[key]
    ]
    click.echo(f"{bundle}: format {manifest.format}, made by {manifest.made_by}")
    click.echo(f"Recipe: {', '.join([model.recipe.base, *changes])}")
    click.echo(f"Database: {members} members of {features} features")
    if score := manifest.accuracy:
        click.echo(
            f"Cross-validated on {score.clips} clips: {score.closed_set:.2f} nearest their own activity, "
            f"{score.within_radius:.2f} also inside its radius"
        )
    else:
        click.echo("Accuracy: not measured, as no activity had a second clip to test")
    width = max(len("activity"), *(len(activity.name) for activity in model.activities))
    click.echo(f"\n{'activity':{width}}  clips  radius  motion")
    for activity in model.activities:
        motion = f"{activity.cadence_hz:.2f} Hz" if activity.cadence_hz else "no rhythm found"
        if activity.rest_s:
            motion = f"single strokes, up to {activity.rest_s:g} s apart"
        elif activity.travels:
            motion = "crosses the picture"
        click.echo(f"{activity.name:{width}}  {activity.clips:5}  {activity.radius:6.3g}  {motion}")
