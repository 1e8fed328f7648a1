import { onState, post } from "../device.js";
import { acting, fill, h, onChange, setText, toast } from "../dom.js";
import { check, checkWords } from "../parts/check.js";
import { ignoredShape, lineShape, stage, zoneShape } from "../parts/stage.js";
import { cycleTime, number, plural, zoneName, zoneStatus } from "../words.js";
import { chooseZone } from "./operator.js";

const BARS = 40;

export function live({ root, signal }) {
  const [picture, layer] = stage(signal);
  const [list, caption] = [h("div.stack"), h("p.hint.caption")];
  const moved = accepting("The camera has moved. Put it back; or move each zone onto its machine, and then accept this view. The zones will learn their work afresh.", "Accept this view");
  fill(root, h("div.columns", {}, h("div.beside", {}, picture, caption, moved), list));
  let panels = [];
  const lay = onChange(([zones, ignore]) => {
    panels = zones.map(zonePanel);
    fill(layer, ignore.map(ignoredShape), panels.map((panel) => panel.box), zones.map(({ line }) => line && lineShape(line)));
    fill(list, panels.map((panel) => panel.node), zones[0].name === "all" && firstSteps());
  });
  onState(signal, ({ zones, ignore, health }) => {
    lay([zones.map(({ name, left, top, right, bottom, line }) => ({ name, left, top, right, bottom, line })), ignore]);
    zones.forEach((zone, index) => panels[index].show(zone, health));
    moved.hidden = health?.camera !== "moved";
    const rate = health?.fps ? ` The camera gives ${Math.round(health.fps)} frames a second` : "";
    const dropped = health?.dropped_frames ? `; ${plural(health.dropped_frames, "frame")} dropped since the start.` : ".";
    setText(caption, `Orange is what moves.${rate && rate + dropped}`);
  });
}

function accepting(text, label, zone = "") {
  const accept = acting(async () => (await post("view/accept", { zone }), toast("Accepted.")));
  return h("div.note.warn", { hidden: true }, h("p", {}, text), h("button", { onclick: accept }, label));
}

function zonePanel(place) {
  const [status, beat, box] = [h("span.pill"), h("span.beat"), zoneShape(place)];
  const [count, countLabel, cycle, today] = [h("dd.large"), h("dt"), h("dd"), h("dd")];
  const bars = Array.from({ length: BARS }, () => h("i"));
  const [checked, hidden] = [h("p.hint"), accepting("Something seems to stand before the machine, so this time is not booked as a stoppage.", "Nothing hides it", place.name)];
  const changed = h("a.note.warn", { href: "#operator", hidden: true, onclick: () => chooseZone(place.name) });
  const node = h(
    "section.card.zone",
    { "aria-label": zoneName(place.name) },
    h("header", {}, beat, h("h2", {}, zoneName(place.name)), status),
    h("dl.figures", {}, h("div", {}, countLabel, count), h("div", {}, h("dt", {}, "Cycle time"), cycle), h("div", {}, h("dt", {}, "Parts today"), today)),
    h("div.bars", { role: "img", "aria-label": "How long each of the last cycles took" }, bars),
    hidden,
    changed,
    h("div.row.checked", {}, checked, h("button", { onclick: () => check(place.name) }, "Check the count")),
  );
  const drawBars = onChange((beats) => {
    const longest = Math.max(...beats);
    bars.forEach((bar, index) => {
      const seconds = beats[index - BARS + beats.length];
      bar.className = seconds ? "filled" : "";
      bar.style.height = seconds ? `${(100 * seconds) / longest}%` : "";
    });
  });
  let lastCount = null;
  function show(zone, health) {
    const [tone, text] = zoneStatus(zone, health);
    status.className = `pill ${tone}`;
    setText(status, text);
    for (const part of [node, box]) part.classList.toggle("running", Boolean(zone.running));
    setText(countLabel, zone.running || !zone.last_count ? "Cycles" : "Last bout");
    setText(count, number(zone.running ? zone.count : zone.last_count));
    setText(cycle, cycleTime(zone.cycle_s));
    setText(today, number(zone.today_parts));
    drawBars(zone.beats);
    hidden.hidden = !zone.hidden;
    changed.hidden = !zone.shop?.likely_job;
    setText(changed, changed.hidden ? "" : `This looks like the work of ${zone.shop.likely_job}. Has the job changed?`);
    setText(checked, zone.check ? `On ${new Date(zone.check.time).toLocaleDateString()}, ${checkWords(zone.check)}` : "");
    if (lastCount !== null && zone.count > lastCount) {
      beat.animate({ scale: [1.7, 1], opacity: [1, 0.5] }, { duration: 350, easing: "ease-out" });
      if (!matchMedia("(prefers-reduced-motion)").matches) box.animate({ borderColor: ["#fff", "var(--running)"] }, 350);
    }
    lastCount = zone.count;
  }
  return { node, box, show };
}

const firstSteps = () =>
  h(
    "section.card",
    {},
    h("h2", {}, "Three steps to a relay"),
    h(
      "ol.steps",
      {},
      h("li", {}, h("a", { href: "#zones" }, "Draw a zone"), " round each machine or bench."),
      h("li", {}, h("a", { href: "#teach" }, "Teach the work"), " if it must be told from other work."),
      h("li", {}, h("a", { href: "#outputs" }, "Choose the pin"), " that follows it."),
    ),
  );
