"""The port that Prometheus, Modbus and the page share, by way of Modbus."""

import socket
import threading
from contextlib import closing

from repcam.config.schema import Config, ModbusConfig
from repcam.sinks.modbus import ModbusSink
from repcam.system import backoff, port
from tests.rig import wait_for
from tests.rig.servers import free_port


def on(number):
    return Config(modbus=ModbusConfig(port=number))


def is_open(number):
    with socket.socket() as client:
        return not client.connect_ex(("127.0.0.1", number))


def test_a_busy_port_is_one_fault_until_it_is_free(monkeypatch, caplog):
    monkeypatch.setattr(backoff, "FIRST_WAIT_S", 0.001)
    with closing(ModbusSink()) as sink:
        with socket.create_server(("127.0.0.1", 0)) as other:
            sink.configure(on(number := other.getsockname()[1]), {})
            assert "choose another `port`" in wait_for(lambda: sink.status().fault)
            threading.Event().wait(0.1)
        wait_for(lambda: not sink.status().fault)
        assert is_open(number)
    assert caplog.text.count("cannot listen") == 1 and not is_open(number)


def test_a_reload_hangs_up_only_if_the_port_changes():
    with closing(ModbusSink()) as sink:
        sink.configure(on(first := free_port()), {})
        wait_for(lambda: is_open(first))
        with socket.create_connection(("127.0.0.1", first), timeout=60) as client:
            sink.configure(on(first), {})
            client.sendall(bytes.fromhex("0001 0000 0006 01 03 0000 0001"))
            assert client.recv(99)
            sink.configure(on(second := free_port()), {})
            assert not client.recv(99)
        wait_for(lambda: is_open(second))
        assert not is_open(first)


def test_closing_gives_up_on_a_server_that_hangs(monkeypatch, caplog):
    serving, cured = threading.Event(), threading.Event()

    class Hung(port.Port):
        def _serve(self):
            serving.set()
            cured.wait(60)

    monkeypatch.setattr(port, "CLOSE_S", 0.01)
    hung = Hung("modbus", None)
    serving.wait(60)
    hung.close()
    cured.set()
    assert "modbus: the server has not stopped within 0.01 s" in caplog.text
