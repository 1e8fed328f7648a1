import pytest

from tests.rig.plant import Plant, time_zone


@pytest.fixture
def berlin(monkeypatch):
    with time_zone(monkeypatch, "CET-1CEST,M3.5.0,M10.5.0/3"):
        yield


@pytest.fixture
def plant(tmp_path, monkeypatch, berlin):
    plant = Plant(tmp_path / "state", monkeypatch)
    yield plant
    if plant.journal:
        plant.kill()
