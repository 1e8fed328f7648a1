"""The `repcam` command: finds its subcommands among the entry points and turns faults into one line."""

import os
import sys
from importlib.metadata import entry_points

import click

from repcam.config.urls import looks_like_url
from repcam.errors import InputError, RepcamError

_COMMANDS = "repcam.commands"
_TOOLS_EXTRA = {"matplotlib", "scipy", "sklearn", "tqdm"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(entry_points(group=_COMMANDS).names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((entry.load() for entry in entry_points(group=_COMMANDS, name=cmd_name)), None)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Messages quote their arguments, so a URL gets no further unless it is the source."""
        for place, argument in enumerate(args):
            if looks_like_url(argument) and not _is_source(args, place) and not os.path.lexists(argument):
                raise InputError(
                    f"argument {place + 1} is a URL (not shown, in case of a password); "
                    "a camera's goes after --source, and a video must be a file"
                )
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as error:
            if (error.name or "").partition(".")[0] not in _TOOLS_EXTRA:
                raise
            raise InputError(
                f"`repcam {ctx.invoked_subcommand}` needs the workstation's libraries: "
                'run `pip install ".[tools]"` in the repcam checkout'
            ) from error


def _is_source(args: list[str], place: int) -> bool:
    option = place if args[place].startswith("--source=") else place - 1
    if option < 1 or (option != place and args[option] != "--source") or "--" in args[:option]:
        return False
    # In `--bundle --source URL`, as an empty shell variable leaves it, --source is the bundle's name.
    command = repcam.get_command(click.Context(repcam), args[0])
    options = [one for one in (command.params if command else ()) if isinstance(one, click.Option)]
    return not any(args[option - 1] in one.opts and not one.is_flag for one in options)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="repcam")
def repcam() -> None:
    """Recognise and count repeating motion with a fixed camera."""


def main() -> None:
    # Our matrices are small: BLAS threads would only spin, and make sums depend on the core count.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        repcam(prog_name="repcam")
    except RepcamError as error:
        click.echo(f"repcam: {error}", err=True)
        sys.exit(error.exit_status)
    except OSError as error:
        click.echo(f"repcam: {error}", err=True)
        sys.exit(RepcamError.exit_status)
