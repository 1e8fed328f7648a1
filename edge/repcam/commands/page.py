"""`repcam page`"""

import os
import pwd
import shutil
import stat
from pathlib import Path

import click

from repcam.commands.password import password
from repcam.errors import InputError

_LEAVE_TO_WRITE = Path("/usr/share/repcam/page.conf")
_DROP_IN = Path("/etc/systemd/system/repcam.service.d/page.conf")


@click.command()
@click.option("--off", is_flag=True, help="Take the page off, and its leave to change the settings.")
@click.pass_context
def page(context: click.Context, off: bool) -> None:
    """Turn on the installed service's page, and print its address and its first password."""
    from repcam.config.load import INSTALLED
    from repcam.service.folders import check_service_has_saved
    from repcam.system.systemd import systemctl

    if not _LEAVE_TO_WRITE.exists():
        raise InputError("this is for repcam's package; elsewhere add `web: {}` to the config")
    if os.geteuid():
        raise InputError("run this with sudo")
    check_service_has_saved()
    is_changed = _edit_as_the_service(INSTALLED, served=not off) or _DROP_IN.exists() == off
    if off:
        _DROP_IN.unlink(missing_ok=True)
    else:
        _DROP_IN.parent.mkdir(0o755, exist_ok=True)
        shutil.copy(_LEAVE_TO_WRITE, _DROP_IN)
    systemctl("daemon-reload")
    systemctl("restart" if is_changed else "start", "repcam")
    if not off:
        context.invoke(password, config=INSTALLED, if_none=True)


def _edit_as_the_service(config: Path, *, served: bool) -> bool:
    """The service may have put a link in the config's place, which root must not follow."""
    from repcam.web.settings.switch import switch_page

    user, closed = pwd.getpwnam("repcam"), config.parent.stat().st_mode & ~stat.S_IWGRP
    config.parent.chmod(closed | stat.S_IWGRP)
    try:
        os.setgroups([])
        os.setegid(user.pw_gid)
        os.seteuid(user.pw_uid)
        return switch_page(config, served=served)
    finally:
        os.seteuid(0)
        os.setegid(0)
        if not served:
            config.parent.chmod(closed)
