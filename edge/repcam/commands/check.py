"""`repcam check`"""

from pathlib import Path
from typing import Any

import click

from repcam.commands import options


@click.command()
@options.installed_config
@options.bundle
@options.source
@click.option("--send-test", is_flag=True, help="Also send a test message to each address under `notify`.")
def check(config: Path | None, bundle: Path | None, source: str | None, send_test: bool) -> None:
    """Try the config, bundle, camera, pins and broker.

    Switches no pin and publishes nothing, so it is safe beside the running service.
    """
    from repcam.service.checkup import check_all
    from repcam.service.setup import Arguments

    status = 0
    for finding in check_all(Arguments(config, bundle, source), _check_page, send_test=send_test):
        failed = bool(finding.exit_status)
        click.echo(f"{'FAIL' if failed else 'ok  '} {finding.part}: {finding.text}", err=failed)
        status = max(status, finding.exit_status)
    raise SystemExit(status)


def _check_page(*arguments: Any) -> str:
    from repcam.web.access.checkup import check_page

    return check_page(*arguments)
