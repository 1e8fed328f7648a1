"""The daemon on a real file system that is full or read-only."""

import subprocess
from contextlib import suppress

import pytest

from tests.rig.process import Run


@pytest.fixture
def card(tmp_path):
    (folder := tmp_path / "card").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "card", folder], check=True)
    yield folder
    subprocess.run(["umount", folder], check=True)


def spoil(card, fault, *, undo=False):
    if fault == "read-only":
        subprocess.run(["mount", "-o", f"remount,{'rw' if undo else 'ro'}", card], check=True)
    elif undo:
        for path in card.glob("filler*"):
            path.unlink()
    else:
        for path in card.glob("state/journal.db-*"):  # or closing the journal would free their room
            (card / f"filler-{path.name}").hardlink_to(path)
        with suppress(OSError):
            (card / "filler").write_bytes(bytes(3 << 20))


def daemon(tmp_path, card, broker, **env):
    env |= {"STATE_DIRECTORY": str(card / "state"), "XDG_RUNTIME_DIR": str(tmp_path)}
    return Run(tmp_path, {"mqtt": broker.settings}, launcher=["tests.rig.quick_camera", tmp_path], env=env)


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_stored_totals_and_waiting_events_are_used_and_no_number_comes_twice(
    tmp_path, card, broker, listener, fault
):
    printed = []
    broker.freeze()
    with daemon(tmp_path, card, broker, SEED="1") as run:  # killed, so that its log is left to be read
        run.wait_for_event("stop")
    printed += run.events
    stored = sum(event.get("count", 0) for event in printed)
    broker.thaw()
    spoil(card, fault)
    for is_mended in (False, False, True):
        if is_mended:
            spoil(card, fault, undo=True)
        with daemon(tmp_path, card, broker, SEED="1") as run:
            run.wait_for_event("stop")
            run.wait_for(lambda: listener.state.get("seq", 0) >= run.events[0]["seq"])
            health = listener.state["health"]
            assert (health["ok"], health["journal"]) == ((True, "ok") if is_mended else (False, "unwritable"))
            assert listener.state["zones"]["all"]["total"] > stored
            assert run.stop() == 0
        printed += run.events
    numbers = [event["seq"] for event in printed]
    assert numbers == sorted(set(numbers))
    assert [event for event in listener.events if event in printed] == printed


def test_it_starts_on_a_full_disk_with_damaged_totals_and_no_kernels(tmp_path, card, broker, listener):
    (card / "state").mkdir()
    (card / "state/totals.json").write_bytes(bytes(100))
    spoil(card, "full")
    with daemon(tmp_path, card, broker, NUMBA_CACHE_DIR=str(card / "cache")) as run:
        run.wait_for_event("start")
        run.wait_for(lambda: listener.state.get("health", {}).get("journal") == "unwritable")
        assert "totals.json is damaged" in run.log
