"""The page's part of `repcam check`."""

from pathlib import Path

from repcam.config.schema import WebConfig
from repcam.service import folders
from repcam.service.checkup import is_free
from repcam.web.access.listener import addresses
from repcam.web.access.password import Password
from repcam.web.access.tls import users_adapter


def check_page(web: WebConfig, config_path: Path | None) -> str:
    folder = folders.service_state_folder(config_path) / folders.PAGE
    is_free("web", web)
    users_adapter(web)
    password = "behind its password" if Password(folder).hash() else "once `repcam password` has made one"
    return f"{' or '.join(addresses(web))}, {password}"
