"""The state as read-only Modbus TCP registers. docs/reference/modbus.md has the map."""

import socket
import struct
import time
from socketserver import StreamRequestHandler
from typing import Any

from repcam.sinks.polled import PACE_S, PolledSink, Server
from repcam.sinks.registers import BLOCK, MOST_ACTIVITIES
from repcam.sinks.state import CAMERA_STATES, ShopState, State, ZoneState

MAP_VERSION = 1
SHOP = 10_000
"""A zone's job and OEE lie this far above its own registers."""
_UNKNOWN, _NAME_BYTES = 0xFFFF, 128
_READ_HOLDING, _READ_INPUT = 3, 4
_ILLEGAL_FUNCTION, _ILLEGAL_ADDRESS, _ILLEGAL_VALUE, _DEVICE_FAILURE = 1, 2, 3, 4
_MAX_REGISTERS, _MAX_PDU = 125, 253
_HEADER = struct.Struct(">HHHB")  # transaction, protocol, bytes that follow, unit


class ModbusSink(PolledSink):
    key = "modbus"

    def handler(self, request: socket.socket, client: Any, server: Server) -> StreamRequestHandler:
        return _Connection(self, request, client, server)


class _Connection(StreamRequestHandler):
    disable_nagle_algorithm = True
    server: Server

    def __init__(self, sink: ModbusSink, *arguments: Any) -> None:
        self._sink = sink
        super().__init__(*arguments)

    def handle(self) -> None:
        while len(header := self.rfile.read(_HEADER.size)) == _HEADER.size:
            transaction, protocol, length, unit = _HEADER.unpack(header)
            if (
                protocol
                or not 1 < length <= _MAX_PDU + 1
                or len(pdu := self.rfile.read(length - 1)) < length - 1
            ):
                return
            self.server.hear(self.request)
            reply = answer(pdu, self._sink.state)
            self.wfile.write(_HEADER.pack(transaction, 0, len(reply) + 1, unit) + reply)
            time.sleep(PACE_S)


def answer(request: bytes, state: State | None) -> bytes:
    """One reply comes from one state, so the two halves of a number always belong together."""
    function = request[0]

    def refuse(code: int) -> bytes:
        return bytes([function | 0x80, code])

    if function not in (_READ_HOLDING, _READ_INPUT):
        return refuse(_ILLEGAL_FUNCTION)
    first, count = struct.unpack(">HH", request[1:]) if len(request) == 5 else (0, 0)
    if not 1 <= count <= _MAX_REGISTERS:
        return refuse(_ILLEGAL_VALUE)
    if state is None:
        return refuse(_DEVICE_FAILURE)
    is_shop, first = first >= SHOP, first - SHOP * (first >= SHOP)
    if is_shop and not any(zone.shop for zone in state.zones.values()):
        return refuse(_ILLEGAL_ADDRESS)
    zones = {
        zone.modbus.address // BLOCK: _shop(zone.shop or None)
        if is_shop
        else _zone(zone, zone.modbus.activities, state)
        for zone in state.zones.values()
        if zone.modbus
    }
    last = max(zones, default=0)
    blocks = [
        b"" if is_shop else _device(state, last),
        *(zones.get(number, b"") for number in range(1, last + 1)),
    ]
    if first + count > BLOCK * len(blocks):
        return refuse(_ILLEGAL_ADDRESS)
    registers = b"".join(block.ljust(2 * BLOCK, b"\0") for block in blocks)
    return bytes([function, 2 * count]) + registers[2 * first : 2 * (first + count)]


def _device(state: State, blocks: int) -> bytes:
    health = state.health
    camera, fps = CAMERA_STATES.index(health.camera), min(10 * health.fps, 0xFFFF)
    words = _numbers(2, MAP_VERSION, time.monotonic(), health.ok, camera, blocks, fps)
    return words + _numbers(4, health.dropped_frames)


def _zone(zone: ZoneState, activities: tuple[str, ...], state: State) -> bytes:
    activity = activities.index(zone.activity) + 1 if zone.running and zone.activity in activities else 0
    alarms = "stopped" in zone.alarms, "slow" in zone.alarms, "odd" in zone.alarms
    flags = _numbers(
        2, state.health.camera == "ok" and not zone.hidden, zone.running, activity, zone.moving, *alarms
    )
    counts = zone.total, zone.today_cycles, max(zone.today_parts, 0), zone.count, zone.last_count
    figures = _numbers(4, *counts, round(1000 * (zone.cycle_s or 0)), zone.stopped_s)
    totals = _numbers(4, *(zone.totals.get(name, 0) for name in activities[:MOST_ACTIVITIES]))
    return flags.ljust(2 * 10, b"\0") + figures.ljust(2 * 20, b"\0") + totals


def _shop(shop: ShopState | None) -> bytes:
    if not shop:
        return b""
    shares = shop.oee, shop.availability, shop.performance, shop.quality
    thousandths = (
        _UNKNOWN if one is None else min(max(round(1000 * one), 0), _UNKNOWN - 1) for one in shares
    )
    flags = _numbers(2, bool(shop.job), shop.changeover, *thousandths, shop.waiting)
    counts = shop.job_parts, shop.quantity, shop.good_parts, shop.scrap, shop.target_parts, shop.blind_s
    figures = _numbers(4, *(max(one or 0, 0) for one in counts))
    name = (shop.job or "").encode()[:_NAME_BYTES].decode(errors="ignore").encode()
    return flags.ljust(2 * 10, b"\0") + figures.ljust(2 * 20, b"\0") + name


def _numbers(size: int, *values: float) -> bytes:
    """High word first. Like a PLC's own counter, one that is too large wraps round."""
    return b"".join((int(value) % 256**size).to_bytes(size) for value in values)
