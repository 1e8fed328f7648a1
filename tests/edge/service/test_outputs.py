import subprocess
import sys

SCRIPT = """
import sys
from types import SimpleNamespace
from repcam.commands.run import _load_page
from repcam.config.schema import Config, MqttConfig, PrometheusConfig, WebConfig
from repcam.service.outputs import Outputs
from repcam.service.setup import Arguments

sinks = {"repcam.web.page", "repcam.sinks.prometheus", "repcam.sinks.mqtt.sink"}
outputs = Outputs(SimpleNamespace(arguments=Arguments()), _load_page, live=True)
assert not sinks & sys.modules.keys()
outputs.import_sinks(Config(web=WebConfig(), prometheus=PrometheusConfig(), mqtt=MqttConfig("localhost")))
assert sinks <= sys.modules.keys() and outputs.page is None
"""


def test_sinks_can_be_imported_ahead_without_being_started(tmp_path, monkeypatch):
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path))
    subprocess.run([sys.executable, "-c", SCRIPT], check=True, timeout=60)
