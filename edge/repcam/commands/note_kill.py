"""`repcam note-kill`"""

import os

import click


@click.command("note-kill", hidden=True)
def note_kill() -> None:
    """For the unit: keep what systemd says of the daemon's end among the faults."""
    from repcam.service.folders import state_folder
    from repcam.system import faults

    result = os.environ.get("SERVICE_RESULT", "")
    causes = {"watchdog": "it hung", "oom-kill": "the memory ran out", "timeout": "it took too long"}
    cause = causes.get(result, f"{result} {os.environ.get('EXIT_STATUS', '')}")
    faults.note_kill(state_folder(None), None if result == "success" else cause)
