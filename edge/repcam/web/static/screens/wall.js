// Screens to hang on a wall: this device's zones, or those of every device on its broker.

import { onState, promptly, repeat } from "../device.js";
import { fill, h, icon, setText } from "../dom.js";
import { tiles } from "../parts/tiles.js";
import { sentence, zoneName, zoneStatus } from "../words.js";

const HALL_EVERY_MS = 1000;

export function ownTiles(signal) {
  const [node, show] = tiles();
  onState(signal, ({ zones, health }) => show(zones.map((zone) => ({ title: zoneName(zone.name), zone, status: zoneStatus(zone, health) }))));
  return node;
}

// Returns the heading.
function frame({ root, signal }, content) {
  const [heading, time] = [h("span.grow"), h("time")];
  fill(root, h("header.row", {}, heading, time, h("a.button.quiet.square", { href: "#reports", "aria-label": "Leave the wall screen" }, icon("close"))), content);
  onState(signal, () => setText(time, new Date().toLocaleTimeString([], { hour: "numeric", minute: "2-digit" })));
  return heading;
}

export function wall(screen) {
  const heading = frame(screen, ownTiles(screen.signal));
  onState(screen.signal, (state) => setText(heading, state.shift ? `Parts today · shift ${state.shift}` : "Parts today"));
}

export function hall(screen) {
  const [node, show] = tiles();
  const heading = frame(screen, node);
  screen.root.classList.add("wall");
  repeat(screen.signal, HALL_EVERY_MS, async () => {
    const { devices, fault } = await promptly("hall").then((answer) => answer.json(), (error) => ({ devices: [], fault: error.message }));
    const items = devices.flatMap(({ topic, online, zones, health }) =>
      Object.entries(zones).map(([name, zone]) => ({ name, device: topic.replace(/^repcam\//, ""), zone, isOld: !online, status: online ? zoneStatus(zone, health) : ["bad", fault ? "Not heard" : "Offline"] })),
    );
    const isShared = (name) => items.filter((item) => item.name === name).length > 1;
    show(items.map((item) => ({ ...item, title: item.name === "all" ? item.device : isShared(item.name) ? `${item.name} · ${item.device}` : item.name })));
    const offline = devices.filter(({ online }) => !online).length;
    setText(heading, fault ? sentence(fault) : `The hall · parts today${offline ? ` · ${offline} offline` : ""}`);
  });
}
