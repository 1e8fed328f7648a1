import pytest

from tests.rig.job_shop import JobShop


@pytest.fixture
def plant(tmp_path, monkeypatch, berlin):
    yield (plant := JobShop(tmp_path, monkeypatch))
    plant.kill()
