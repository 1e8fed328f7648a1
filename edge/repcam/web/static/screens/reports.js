import { onState, query, repeat, request } from "../device.js";
import { busy, failure, fill, h, icon, onChange, setText } from "../dom.js";
import { fieldsOf } from "../parts/fields.js";
import { cycleTime, number, zoneName, zoneStatus } from "../words.js";

const EVERY_MS = 60_000;
const PERIODS = [["1h", "The last hour"], ["this shift", "This shift"], ["last shift", "Last shift"], ["today", "Today"], ["yesterday", "Yesterday"], ["7d", "The last 7 days"], ["30d", "The last 30 days"], ["365d", "The last year"]];
const UNITS = [["hour", "Hour"], ["shift", "Shift"], ["day", "Day"]];

export function reports({ root, signal }) {
  const asked = { since: "today", by: "hour" };
  const [sheet, controls] = [h("div.sheet"), h("div.row.controls")];
  const path = (kind) => query(`report.${kind}`, { ...asked, until: asked.since === "yesterday" ? "today" : "" });
  const csv = h("a.button", { download: true }, icon("download"), "CSV");

  function choose(key) {
    if (key === "since") asked.by = asked.since.endsWith("d") ? "day" : "hour";
    controls.querySelector("[name='report.by']").value = UNITS.findIndex(([unit]) => unit === asked.by);
    fill(sheet, busy("Making the report…"));
    load();
  }

  // The new report loads unseen and then takes the old one's place, so nothing flickers or scrolls.
  async function load() {
    const wanted = path("html");
    csv.href = `api/${path("csv")}`;
    const frame = h("iframe.loading", { title: "The report", sandbox: "allow-same-origin", src: `api/${wanted}` });
    await new Promise((onload) => (frame.addEventListener("load", onload), sheet.append(frame)));
    if (wanted !== path("html")) return;
    const report = frame.contentDocument;
    if (report?.contentType !== "text/html") return request(wanted).then(() => frame.remove(), (error) => fill(sheet, failure(error, load)));
    report.body.className = "embedded";
    const fit = new ResizeObserver(() => (frame.style.height = `${report.documentElement.offsetHeight}px`));
    fit.observe(report.documentElement);
    frame.style.height = `${report.documentElement.offsetHeight}px`;
    for (const old of [...sheet.children]) if (old !== frame) old.remove();
    frame.className = "";
  }

  const fields = fieldsOf(asked, "report", choose);
  fill(controls, fields.choice("since", "Period", PERIODS), fields.choice("by", "By", UNITS), csv, h("a.button", { href: "#wall" }, icon("wall"), "Wall screen"));
  fill(sheet, busy("Making the report…"));
  fill(root, h("div.stack", {}, tiles(signal), controls, sheet));
  repeat(signal, EVERY_MS, load);
}

export function wall({ root, signal }) {
  const [shift, time] = [h("span.grow"), h("time")];
  fill(root, h("header.row", {}, shift, time, h("a.button.quiet.square", { href: "#reports", "aria-label": "Leave the wall screen" }, icon("close"))), tiles(signal));
  onState(signal, (state) => {
    setText(shift, state.shift ? `Today · shift ${state.shift}` : "Today");
    setText(time, new Date().toLocaleTimeString([], { hour: "numeric", minute: "2-digit" }));
  });
}

function tiles(signal) {
  const node = h("div.tiles");
  let parts = [];
  const lay = onChange((names) => {
    parts = names.map(() => [h("b.count"), h("span.pill"), h("span.hint"), h("span.hint")]);
    node.style.setProperty("--columns", names.length <= 3 ? names.length : Math.ceil(Math.sqrt(names.length)));
    fill(node, names.map((name, index) => h("section.card.tile", {}, h("h2", {}, zoneName(name)), parts[index][0], parts[index][2], parts[index][3], parts[index][1])));
  });
  onState(signal, ({ zones, health }) => {
    lay(zones.map(({ name }) => name));
    node.style.setProperty("--digits", Math.max(3, ...zones.map((zone) => number(zone.today_parts).length)));
    zones.forEach((zone, index) => {
      const [[count, pill, hint, shifts], [tone, text]] = [parts[index], zoneStatus(zone, health)];
      setText(count, number(zone.today_parts));
      setText(hint, zone.cycle_s ? `today · ${cycleTime(zone.cycle_s)} a cycle` : "today");
      const made = [["This shift", zone.shift_parts], ["Last shift", zone.last_shift_parts]].filter(([, parts]) => parts != null);
      setText(shifts, made.map(([name, parts]) => `${name} ${number(parts)}`).join(" · "));
      shifts.hidden = !made.length;
      setText(pill, text);
      pill.className = `pill ${tone}`;
    });
  });
  return node;
}
