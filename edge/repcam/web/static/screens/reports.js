import { isOwner, query, repeat, request, state } from "../device.js";
import { busy, dialog, failure, fill, h, icon } from "../dom.js";
import { fieldsOf } from "../parts/fields.js";
import { wallLogin } from "../parts/logins.js";
import { ownTiles } from "./wall.js";

const EVERY_MS = 60_000;
const PERIODS = [["1h", "The last hour"], ["this shift", "This shift"], ["last shift", "Last shift"], ["today", "Today"], ["yesterday", "Yesterday"], ["7d", "The last 7 days"], ["30d", "The last 30 days"], ["365d", "The last year"]];
const UNITS = [["hour", "Hour"], ["shift", "Shift"], ["day", "Day"], ["job", "Job"]];
const FILES = [["", "Sums"], ["stoppages", "Stoppages"], ["alarms", "Alarms"], ["sets", "Sets"], ["reps", "Reps"], ["steps", "Steps"], ["odd", "Odd cycles"], ["histogram", "Cycle times"], ["reasons", "Reasons"], ["entries", "Entries"]];
const OF_THE_SHOP = ["job", "reasons", "entries"];

export function reports({ root, signal }) {
  const asked = { since: "today", by: "hour" };
  const [sheet, controls] = [h("div.sheet"), h("div.row.controls")];
  const path = (kind) => query(`report.${kind}`, { ...asked, until: asked.since === "yesterday" ? "today" : "" });
  const files = () => [...offered(FILES)].map(([list, text]) => h("a.button", { download: true, href: `api/${path("csv")}&list=${list}` }, icon("download"), text));
  const csv = h("button", { onclick: () => dialog("Download as CSV", h("div.stack.choices", {}, files())) }, icon("download"), "CSV");
  const offered = (options) => new Map(options.filter(([value]) => (state.has_shifts || !value.endsWith("shift")) && (state.has_shop || !OF_THE_SHOP.includes(value))));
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
  fill(controls, fields.choice("since", "Period", offered(PERIODS)), fields.choice("by", "By", offered(UNITS)), csv, h("a.button", { href: "#wall" }, icon("wall"), "Wall screen"), state.has_broker && h("a.button", { href: "#hall" }, icon("wall"), "The hall"), isOwner && h("button", { onclick: wallLogin }, "Wall password"));
  fill(sheet, busy("Making the report…"));
  fill(root, h("div.stack", {}, ownTiles(signal), controls, sheet));
  repeat(signal, EVERY_MS, async () => void load()); // not awaited: a frame that is removed early never ends
}
