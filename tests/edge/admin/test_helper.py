import json

import pytest

from repcam.admin.helper import serve
from repcam.config.schema import PinConfig
from repcam.sinks.gpio.boot_levels import boots_off
from tests.rig.helper import ORIGINAL, be_a_pi

FIRST = b"# repcam: pins off while booting (repcam rewrites these lines)\n"


@pytest.fixture
def boot(tmp_path, monkeypatch):
    return be_a_pi(tmp_path, monkeypatch.setattr)


def ask(**request):
    return json.loads(serve(json.dumps(request).encode()))["error"]


def levels(*pins):
    return ask(do="bootlevels", pins=[{"bcm": bcm, "is_high": is_high} for bcm, is_high in pins])


def test_boot_lines_come_last_for_all_boards_and_go_again(boot):
    block = FIRST + b"gpio=17=op,dh,pu\ngpio=4=op,dl,pd\n# repcam: end\n"
    for _ in range(2):
        assert levels((17, True), (4, False)) is None
        assert boot.read_bytes() == ORIGINAL + b"\n[all]\n" + block
    assert levels((17, False), (4, True)) is levels() is None and boot.read_bytes() == ORIGINAL + b"\n[all]\n"
    assert boot.with_name("config.txt.before-repcam").read_bytes() == ORIGINAL


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_the_old_installers_lines_are_taken_over_and_the_users_are_not(boot, end):
    old = [b"# repcam: pins off while booting (install.sh rewrites these lines)", b"gpio=17=op,dh,pu"]
    own = [b"[all]", b"gpio=5=op,dl,pd"], [b"dtparam=spi=on", b"gpio=26=op,dh,pu", b""]
    boot.write_bytes(end.join([*own[0], *old, *own[1]]))  # with no end mark
    assert levels((17, False)) is None
    assert boot.read_bytes() == end.join(own[0] + own[1]) + FIRST + b"gpio=17=op,dl,pd\n# repcam: end\n"


@pytest.mark.parametrize("bcm", [4, 17])
@pytest.mark.parametrize("active_low", [False, True])
def test_a_pin_that_is_given_up_is_not_driven_and_still_boots_off(boot, bcm, active_low):
    levels((bcm, active_low))
    for _ in range(2):
        levels((22, False))
        assert boots_off(PinConfig(bcm, active_low=active_low), boot)
        assert f"gpio={bcm}=op".encode() not in boot.read_bytes()


@pytest.mark.parametrize("line", [b"gpio=22=op,dl", b"gpio=20-23=a0", b"gpio=22=ip,pd"])
def test_a_pin_that_is_given_up_yields_to_the_owners_own_line(boot, line):
    levels((22, True))
    levels()
    boot.write_bytes(boot.read_bytes() + line)
    levels((17, False))
    assert [one for one in boot.read_bytes().split() if one.startswith(b"gpio=2")] == [line]


@pytest.mark.parametrize("active_low", [False, True])
def test_a_pin_that_is_given_up_does_not_go_back_to_an_older_line(boot, active_low):
    boot.write_text(f"gpio=17=op,{'dl,pd' if active_low else 'dh,pu'}\n")
    levels((17, active_low))
    for _ in range(2):
        levels((27, False))
        assert boots_off(PinConfig(17, active_low=active_low), boot)


@pytest.mark.parametrize("later", [b"[pi5]\ngpio=17=op,dh", b"gpio=17=pu"])
def test_nor_does_it_yield_to_a_line_that_leaves_the_older_one_in_force(boot, later):
    boot.write_text("gpio=17=op,dl\n")
    levels((17, True))
    levels()
    boot.write_bytes(boot.read_bytes() + later)
    levels((27, False))
    assert boots_off(PinConfig(17, active_low=True), boot)


@pytest.mark.parametrize("use", [b"ip", b"op"])
@pytest.mark.parametrize(("bcm", "active_low"), [(4, False), (17, True)])
def test_nor_to_a_line_that_sets_no_level(boot, bcm, active_low, use):
    levels((bcm, active_low))
    boot.write_bytes(boot.read_bytes() + b"gpio=%d=%s" % (bcm, use))
    levels()
    assert boots_off(PinConfig(bcm, active_low=active_low), boot)


def test_an_included_files_section_does_not_swallow_the_lines(boot):
    boot.write_text("[all]\ninclude extra.txt\n")
    boot.with_name("extra.txt").write_text("[pi5]\n")
    levels((17, True))
    assert boots_off(PinConfig(17, active_low=True), boot)


@pytest.mark.parametrize(
    "request_",
    [
        {"do": "timezone", "name": "../../etc/passwd"},
        {"do": "timezone", "name": "--help"},
        {"do": "timezone", "name": "Europe/Berlin\n"},
        {"do": "bootlevels", "pins": [{"bcm": 28, "is_high": True}]},
        {"do": "bootlevels", "pins": [{"bcm": "17\nkernel=x", "is_high": True}]},
        {"do": "reboot", "path": "/"},
        {"do": "shell"},
        {},
    ],
)
def test_anything_else_is_refused_and_changes_nothing(tmp_path, boot, request_):
    assert ask(**request_)
    assert boot.read_bytes() == ORIGINAL and not (tmp_path / "calls").exists()


@pytest.mark.parametrize("data", [b"", b"\xff", b"[" * 4096])
def test_what_is_no_request_gets_an_answer(boot, data):
    assert json.loads(serve(data))["error"]
