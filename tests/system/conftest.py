import os

import pytest

from tests.rig.servers import Broker, Listener, RtspCamera


@pytest.fixture(autouse=True, scope="session")
def asked_for():
    # Not a search for the servers: where these tests are wanted, a missing one must fail them.
    if not os.environ.get("REPCAM_SYSTEM_TESTS"):
        pytest.skip("needs real servers, which `sudo .ci/system PYTHON` installs")


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path / "broker") as broker:
        broker.start()
        yield broker


@pytest.fixture
def listener(broker):
    with Listener(broker) as listener:
        yield listener


@pytest.fixture
def camera(tmp_path):
    with RtspCamera(tmp_path / "camera") as camera:
        camera.start()
        yield camera
