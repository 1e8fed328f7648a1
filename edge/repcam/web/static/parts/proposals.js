// The places where work has been seen, each with a replay of its cycle. More appear while it is open.

import { get, repeat } from "../device.js";
import { busy, dialog, fill, h, onChange } from "../dom.js";
import { duration } from "../words.js";
import { player } from "./motion.js";
import { stage, zoneShape } from "./stage.js";

const EVERY_MS = 2000;
const length = (seconds) => (seconds < 10 ? `${seconds}\u00a0s` : duration(seconds));

// `take(place, cycleSeconds)` adds a zone. It gets a cycle's time only if the user has had to choose one.
export function showProposals(screenSignal, isFree, take) {
  const open = new AbortController();
  const [[picture, layer], list] = [stage(open.signal), h("div.stack")];
  const waiting = busy("Watching for more. A machine appears after some cycles, which takes a few minutes if it is slow.");
  const node = dialog("Proposed zones", h("div.proposals", {}, picture, list, waiting));
  node.addEventListener("close", () => open.abort());
  screenSignal.addEventListener("abort", () => open.abort(), { signal: open.signal });
  let places = [];

  function entry(place, index) {
    const add = (text, seconds) => h("button", { onclick: () => (take(place, seconds), draw(places.filter(isFree))) }, text);
    const isChoice = place.cycles.length > 1;
    const cycles = place.cycles.map(({ id, cycle_s }) => h("li", {}, player({ id }), isChoice ? add(`Count this: ${length(cycle_s)}`, cycle_s) : add("Add this zone")));
    const text = isChoice ? "More than one thing repeats here. Which is one cycle?" : `A cycle takes about ${length(place.cycles[0].cycle_s)}.`;
    return h("section", { "aria-label": `Place ${index + 1}` }, h("b", {}, `Place ${index + 1}`), h("p.hint", {}, text), h("ul.groups", {}, cycles));
  }

  const draw = onChange((free) => {
    fill(layer, free.map((place, index) => zoneShape({ ...place, name: String(index + 1) })));
    fill(list, free.map(entry));
  });
  repeat(open.signal, EVERY_MS, async () => {
    places = (await get("proposals")).zones;
    draw(places.filter(isFree));
  });
}
