import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repcam.web.refusal import RefusalError
from repcam.web.settings.config_text import read_settings, with_settings
from repcam.web.settings.switch import switch_page

SHIPPED = (Path(__file__).parents[3] / "firmware_config" / "config.yaml").read_text()
BY_HAND = """\
# top
source: picamera   # the lens is loose
zones:
# the old one
- name: press  # by the door
  left: 0
  right: .50
- {name: 'a # b', left: 0.5}  # flow
# before pins
gpio:
    -   pin: 017   # relay
        zones:
          - press   # only
        off_delay_s: 10
    - {pin: 27,  # counter
       mode: pulse}
ignore:   # none yet

mqtt:
  host: broker  # in the loft
  username: me
  password: 1.10
# end"""
FILES = {
    "shipped": SHIPPED.encode(),
    "shipped, all in use": re.sub(r"(?m)^#(?=\w| {2})", "", SHIPPED).encode(),
    "by hand": BY_HAND.encode(),
    "notepad": BY_HAND.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": BY_HAND.encode("utf-16"),
    "json": json.dumps(read_settings(BY_HAND.encode(), ""), indent=2).encode(),
    "marked": "zones: [{name: a}]\nsource: picamera\n".encode("utf-8-sig"),
}


def edited(text, **sections):
    return with_settings(text.encode(), read_settings(text.encode(), "") | sections, "config.yaml").decode()


def comments(data):
    text = data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8")
    return sorted(
        comment.strip()
        for comment in re.findall(r"(?:^|\s)(#.*)", re.sub(r"""["']a # b["']""", "", text), re.M)
    )


def test_only_what_changes_is_touched():
    zones = [{"name": "ram", "right": 0.5, "down_after_s": 60}, {"name": "a # b", "left": 0.6}]
    assert edited(BY_HAND, zones=zones) == (
        BY_HAND.replace("name: press", "name: ram")
        .replace("  right: .50\n", "  right: .50\n  down_after_s: 60\n")
        .replace("left: 0.5}", "left: 0.6}")
        + "\n"
    )


def test_a_comment_stays_with_its_pin_when_another_goes():
    text = edited(BY_HAND, gpio=[{"pin": 27, "mode": "pulse"}])
    assert "    - {pin: 27,  # counter\n       mode: pulse}\n" in text
    assert "017" not in text


def test_a_new_section_is_written_as_the_manual_writes_it():
    assert edited(SHIPPED, gpio=[{"pin": 17, "activities": ["sawing"], "off_delay_s": 10.0}]) == (
        SHIPPED + "\ngpio:\n  - {pin: 17, activities: [sawing], off_delay_s: 10}\n"
    )


def test_a_wrong_value_is_refused_by_its_field():
    with pytest.raises(RefusalError, match=r"^This must be a BCM number from 0 to 27\.$") as refusal:
        edited(BY_HAND, gpio=[{"pin": 99}])
    assert refusal.value.field == "gpio[0].pin"


def test_an_anchor_is_refused_where_a_change_would_reach_its_aliases():
    text = "gpio:\n- {pin: 17, off_delay_s: &wait 5}\n- {pin: 27, off_delay_s: *wait}\n"
    with pytest.raises(RefusalError, match="anchors"):
        edited(text, gpio=[{"pin": 17, "off_delay_s": 6}, {"pin": 27, "off_delay_s": 5}])


NAMES = st.sampled_from(["press", "bench", "a # b", "no", "007", "- x", "ä: {b}, 'c\"", "<b>", "null", "🪚"])
ZONE = st.fixed_dictionaries(
    {"name": NAMES}, optional={"left": st.just(0.5), "top": st.just(0.25), "line": st.just([0, 0, 1, 1])}
)
PIN = st.fixed_dictionaries(
    {"pin": st.sampled_from([17, 27, 22, "GPIO5"])},
    optional={"zones": st.lists(NAMES, min_size=1, max_size=2), "off_delay_s": st.sampled_from([10, 0.5])},
)
SECTIONS = st.fixed_dictionaries(
    {},
    optional={
        "zones": st.lists(ZONE, min_size=1, max_size=3),
        "gpio": st.lists(PIN, min_size=1, max_size=3),
        "ignore": st.lists(
            st.sampled_from([{"left": 0.9}, {"top": 0.1, "bottom": 0.2}]), min_size=1, max_size=2
        ),
        "camera": st.sampled_from([{"rotate": 90}, {"mains_hz": 60}]),
        "mqtt": st.sampled_from([{"host": "b"}, {"host": "broker", "username": "me", "password": "1.10"}]),
    },
)


@pytest.mark.parametrize("data", FILES.values(), ids=FILES)
@settings(max_examples=20, derandomize=True, deadline=None)
@given(first=SECTIONS, second=SECTIONS)
def test_any_change_gives_its_settings_and_keeps_every_comment(data, first, second):
    text = data
    for sections in (first, second):
        wanted = {"source": "/dev/video0"} | sections
        text = with_settings(text, wanted, "config.yaml")
        assert read_settings(text, "") == wanted
        assert comments(text) == comments(data)


def test_the_page_is_added_once_and_taken_off_again(tmp_path):
    (path := tmp_path / "config.yaml").write_text(SHIPPED)
    assert [switch_page(path, served=served) for served in (False, True, True)] == [False, True, False]
    assert path.read_text() == SHIPPED + "\nweb: {}\n"
    assert switch_page(path, served=False) and path.read_text().strip() == SHIPPED.strip()


@pytest.mark.parametrize("text", ["web: {}\n", "# Mine.\nweb:\n  port: 9443\n"])
def test_a_page_goes_off_even_if_the_config_has_nothing_else(tmp_path, text):
    (path := tmp_path / "config.yaml").write_text(text)
    switch_page(path, served=False)
    assert read_settings(path.read_bytes(), "") == {}
    switch_page(path, served=True)
    assert read_settings(path.read_bytes(), "") == read_settings(text.encode(), "")


def test_a_page_comes_back_as_private_as_it_was(tmp_path):
    (path := tmp_path / "config.yaml").write_text(
        text := "source: /dev/video0\nweb: {host: 127.0.0.1, port: 9443}\n"
    )
    for _ in range(2):
        switch_page(path, served=False)
        assert read_settings(path.read_bytes(), "") == {"source": "/dev/video0"}
        switch_page(path, served=True)
        assert read_settings(path.read_bytes(), "") == read_settings(text.encode(), "")
