import { get, onState, query, state } from "../device.js";
import { acting, card, empty, fill, h, icon, iconButton, onChange, toast } from "../dom.js";
import { undoLine } from "../parts/form.js";
import { player } from "../parts/motion.js";
import { ask, isBusy, progress } from "../parts/progress.js";
import { stage, zoneShape } from "../parts/stage.js";
import { activityName, plural, zoneName } from "../words.js";

const ENOUGH_TAKES = 5;
const MOST_GROUPS = 8;
const UPLOAD_MB = 32;

let chosen = null;

export function teach({ root, signal }) {
  const teachable = () => state.zones.filter((zone) => !zone.only_counts);
  if (!teachable().length) {
    return fill(root, empty("Nothing to teach", "Every zone has a line or a cycle time, and so only counts.", h("a.button", { href: "#zones" }, "Go to Zones")));
  }
  const [picture, layer] = stage(signal);
  const [known, groups, files, undo, zoneField] = [h("div"), h("div"), h("div.row"), h("div"), h("div")];
  const name = h("input", { required: true, maxlength: 64, placeholder: "such as sawing", autocapitalize: "none", autocomplete: "off" });
  const record = (activity) => ask("teach/record", { zone: chosen, activity });
  const controls = h(
    "div.stack",
    {},
    h("form.card", { onsubmit: acting(() => record(name.value)) }, h("h2", {}, "Teach an activity"), h("p.hint", {}, "Name it, press Record, and work for ten cycles."), zoneField, h("label.field", {}, h("span", {}, "Activity"), name), h("button.primary", { type: "submit" }, icon("teach"), "Record")),
    known,
    card("From what it has seen", "Work as usual for an hour. repcam sorts the bouts into groups, and you name them.", groups, h("div.row", {}, h("button", { onclick: acting(() => ask("teach/group", { zone: chosen })) }, "Find groups"))),
    card("Bundle", "All that this zone has been taught, as one file.", files),
    undo,
  );
  fill(root, h("div.columns", {}, h("div.beside", {}, picture), h("div.stack", {}, progress(signal), controls)));

  const drawZones = onChange((names) => {
    const onchange = ({ target }) => ((chosen = target.value), show(state));
    const select = h("select", { value: chosen, onchange }, names.map((one) => h("option", { value: one }, zoneName(one))));
    fill(zoneField, names.length > 1 && h("label.field", {}, h("span", {}, "Zone"), select));
  });
  const drawZone = onChange((zone) => {
    fill(layer, zoneShape(zone));
    layer.firstChild.classList.add("spotlit");
    fill(known, knownCard(zone, record));
    fill(files, bundleButtons(zone));
  });
  const drawGroups = onChange((found) => fill(groups, found && groupsForm(found)));
  const showUndo = () => get("settings").then(({ last_change }) => fill(undo, undoLine(last_change, showUndo)), () => fill(undo));
  const drawUndo = onChange(showUndo);

  function show({ teaching }) {
    const wanted = isBusy(teaching) ? teaching.zone : chosen;
    const { name, left, top, right, bottom, takes } = teachable().find((zone) => zone.name === wanted) ?? teachable()[0];
    chosen = name;
    drawZones(teachable().map((zone) => zone.name));
    drawZone({ name, left, top, right, bottom, takes });
    drawGroups(teaching.zone === name ? teaching.groups : null);
    drawUndo([teaching.number, isBusy(teaching)]);
    controls.inert = isBusy(teaching);
  }
  onState(signal, show);
}

function knownCard({ name: zone, takes }, record) {
  if (!takes.length) return card("Nothing taught yet", "Until then, any rhythm in this zone counts. Afterwards, only what was taught does.");
  const rows = takes.map(([activity, count]) => {
    const isWork = activity !== "_ignore";
    const isLast = isWork && takes.every(([other]) => other === activity || other === "_ignore");
    const question = `Forget “${activityName(activity)}” and its ${plural(count, "take")}?${isLast ? " Any rhythm in this zone will then count, and can switch a pin." : ""}`;
    const forget = acting(async () => confirm(question) && ask("teach/forget", { zone, activity }));
    const advice = isWork && count < ENOUGH_TAKES ? `; ${ENOUGH_TAKES} are better` : "";
    return h(
      "li.row",
      {},
      h("div.grow", {}, h("b", {}, activityName(activity)), h("p.hint", {}, plural(count, "take") + advice)),
      isWork && h("button", { onclick: acting(() => record(activity)), "aria-label": `Add a take of ${activity}` }, "Add a take"),
      iconButton("remove", `Forget ${activityName(activity)}`, forget),
    );
  });
  return card("It knows", null, h("ul.items", {}, rows));
}

function groupsForm(groups) {
  if (!groups.length) return h("p.note.warn", {}, "No rhythm has been seen in this zone yet.");
  const entries = groups.slice(0, MOST_GROUPS).map((episodes) => [episodes, h("input", { maxlength: 64, placeholder: "leave it out", autocapitalize: "none" })]);
  const onsubmit = acting(async () => {
    const named = entries.filter(([, input]) => input.value.trim()).map(([episodes, input]) => ({ activity: input.value, episodes }));
    if (named.length) await ask("teach/label", { groups: named });
    else toast("Name at least one group.", "warn");
  });
  const items = entries.map(([episodes, input], index) =>
    h("li", {}, player(episodes[0]), h("label.field", {}, h("span", {}, `Group ${index + 1}: ${plural(episodes.length, "bout")}`), input)),
  );
  return h("form.stack", { onsubmit }, h("ul.groups", {}, items), h("button.primary", { type: "submit" }, "Teach the named groups"));
}

function bundleButtons({ name: zone, takes }) {
  const upload = acting(async () => {
    const [file] = input.files;
    input.value = "";
    if (file?.size > UPLOAD_MB * 2 ** 20) throw new Error(`That file is too large; the limit is ${UPLOAD_MB} MB.`);
    if (file) await ask(query("bundle", { zone }), file);
  });
  const input = h("input", { type: "file", hidden: true, onchange: upload });
  return [
    takes.length > 0 && h("a.button", { href: `api/${query("bundle", { zone })}`, download: true }, icon("download"), "Download"),
    h("button", { onclick: () => input.click() }, icon("upload"), "Upload"),
    input,
  ];
}
