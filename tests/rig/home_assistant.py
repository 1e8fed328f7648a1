"""Home Assistant's core with MQTT and automations, for its own Python: `home_assistant.py FOLDER`.

FOLDER has broker.json, and may be given an automation.yaml later. All states are kept in FOLDER/states.json.
"""

import asyncio
import json
import logging
import socket
import sys
from pathlib import Path
from types import MappingProxyType

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import load_yaml


async def main(folder):
    (folder / "configuration.yaml").write_text("{}")
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        http = {"server_host": ["127.0.0.1"], "server_port": placeholder.getsockname()[1]}
    config = {"http": http}
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    assert await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    for component in ("homeassistant", "http", "mqtt"):
        assert await async_setup_component(hass, component, config), component
    broker = json.loads((folder / "broker.json").read_text())
    entry = config_entries.ConfigEntry(
        domain="mqtt",
        title="broker",
        data={"broker": broker["host"], "protocol": "5"}
        | {key: broker[key] for key in ("port", "username", "password")},
        options={},
        version=2,
        minor_version=1,
        source="user",
        unique_id=None,
        discovery_keys=MappingProxyType({}),
        subentries_data=None,
    )
    await hass.config_entries.async_add(entry)
    await hass.async_start()
    while True:
        if "automation" not in hass.config.components and (path := folder / "automation.yaml").exists():
            assert await async_setup_component(hass, "automation", {"automation": [load_yaml(path)]})
        states = {state.entity_id: state.state for state in hass.states.async_all()}
        (folder / "states.new").write_text(json.dumps(states))
        (folder / "states.new").replace(folder / "states.json")
        await asyncio.sleep(0.1)


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    asyncio.run(main(Path(sys.argv[1])))
