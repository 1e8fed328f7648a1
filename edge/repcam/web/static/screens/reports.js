import { isOwner, onState, post, query, repeat, request, state } from "../device.js";
import { acting, busy, dialog, failure, fill, h, icon, onChange, setText } from "../dom.js";
import { fieldsOf } from "../parts/fields.js";
import { cycleTime, number, zoneName, zoneStatus } from "../words.js";

const EVERY_MS = 60_000;
const PERIODS = [["1h", "The last hour"], ["this shift", "This shift"], ["last shift", "Last shift"], ["today", "Today"], ["yesterday", "Yesterday"], ["7d", "The last 7 days"], ["30d", "The last 30 days"], ["365d", "The last year"]];
const UNITS = [["hour", "Hour"], ["shift", "Shift"], ["day", "Day"]];
const FILES = [["", "Sums"], ["stoppages", "Stoppages"], ["alarms", "Alarms"], ["sets", "Sets"], ["reps", "Reps"], ["steps", "Steps"], ["odd", "Odd cycles"], ["histogram", "Cycle times"]];

export function reports({ root, signal }) {
  const asked = { since: "today", by: "hour" };
  const [sheet, controls] = [h("div.sheet"), h("div.row.controls")];
  const path = (kind) => query(`report.${kind}`, { ...asked, until: asked.since === "yesterday" ? "today" : "" });
  const files = () => FILES.map(([list, text]) => h("a.button", { download: true, href: `api/${path("csv")}&list=${list}` }, icon("download"), text));
  const csv = h("button", { onclick: () => dialog("Download as CSV", h("div.stack.choices", {}, files())) }, icon("download"), "CSV");
  const offered = (options) => new Map(options.filter(([value]) => state.has_shifts || !value.endsWith("shift")));
  let isByChosen = false;

  function choose(key) {
    isByChosen ||= key === "by";
    if (!isByChosen) asked.by = /\dd$/.test(asked.since) ? "day" : "hour";
    controls.querySelector("[name='report.by']").value = [...offered(UNITS).keys()].indexOf(asked.by);
    fill(sheet, busy("Making the report…"));
    load();
  }

  // The new report loads unseen and then takes the old one's place, so nothing flickers or scrolls.
  async function load() {
    const wanted = path("html");
    // Firefox does not tell when a frame fails to load, so an outage must show before that.
    if (!(await request("session").catch((error) => void fill(sheet, failure(error, load))))) return;
    const frame = h("iframe.loading", { title: "The report", sandbox: "allow-same-origin", src: `api/${wanted}` });
    await new Promise((onload) => (frame.addEventListener("load", onload), sheet.append(frame)));
    if (wanted !== path("html")) return;
    const report = frame.contentDocument;
    if (report?.contentType !== "text/html") return request(wanted).then(() => (frame.remove(), setTimeout(load, 1000)), (error) => fill(sheet, failure(error, load)));
    report.body.className = "embedded";
    const fit = new ResizeObserver(() => (frame.style.height = `${report.documentElement.offsetHeight}px`));
    fit.observe(report.documentElement);
    frame.style.height = `${report.documentElement.offsetHeight}px`;
    for (const old of [...sheet.children]) if (old !== frame) old.remove();
    frame.className = "";
  }

  const fields = fieldsOf(asked, "report", choose);
  fill(controls, fields.choice("since", "Period", offered(PERIODS)), fields.choice("by", "By", offered(UNITS)), csv, h("a.button", { href: "#wall" }, icon("wall"), "Wall screen"), isOwner && h("button", { onclick: wallLogin }, "Wall password"));
  fill(sheet, busy("Making the report…"));
  fill(root, h("div.stack", {}, tiles(signal), controls, sheet));
  repeat(signal, EVERY_MS, async () => void load()); // not awaited: a frame that is removed early never ends
}

function wallLogin() {
  const shown = h("div.stack.choices");
  const renew = acting(async () => fill(shown, h("p.password", { role: "status" }, (await post("wall-password")).password), h("p.hint", {}, "Type it on the wall screen. It is shown only now.")));
  fill(shown, h("button.primary", { onclick: renew }, "Make a new wall password"));
  dialog("Wall password", h("p", {}, "It opens the wall screen and the reports, but no picture, and can change nothing. A new one logs out every screen that has the old."), shown);
}

export function wall({ root, signal }) {
  const [shift, time] = [h("span.grow"), h("time")];
  fill(root, h("header.row", {}, shift, time, h("a.button.quiet.square", { href: "#reports", "aria-label": "Leave the wall screen" }, icon("close"))), tiles(signal));
  onState(signal, (state) => {
    setText(shift, state.shift ? `Parts today · shift ${state.shift}` : "Parts today");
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
      setText(hint, zone.cycle_s ? `parts today · ${cycleTime(zone.cycle_s)} a cycle` : "parts today");
      const made = [["This shift", zone.shift_parts], ["Last shift", zone.last_shift_parts]].filter(([, parts]) => parts != null);
      setText(shifts, made.map(([name, parts]) => `${name} ${number(parts)}`).join(" · "));
      shifts.hidden = !made.length;
      setText(pill, text);
      pill.className = `pill ${tone}`;
    });
  });
  return node;
}
