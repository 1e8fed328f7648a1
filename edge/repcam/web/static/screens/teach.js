import { get, onState, query, schema, state } from "../device.js";
import { acting, card, empty, failure, fill, h, icon, onChange } from "../dom.js";
import { mayDrop, undoLine } from "../parts/form.js";
import { groupsCard } from "../parts/groups.js";
import { knownCard } from "../parts/known.js";
import { ask, isBusy, progress } from "../parts/progress.js";
import { showingCard } from "../parts/showing.js";
import { stage, zoneShape } from "../parts/stage.js";
import { zoneName } from "../words.js";

let chosen = null;

export function teach(screen) {
  const { root, signal } = screen;
  const teachable = () => state.zones.filter((zone) => !zone.line);
  if (!teachable().length) {
    return fill(root, empty("Nothing to teach", "Every zone has a line, and so only counts.", h("a.button", { href: "#zones" }, "Go to Zones")));
  }
  const [picture, layer] = stage(signal);
  const [known, files, undo, zoneField] = [h("div"), h("div.row"), h("div"), h("div")];
  const groups = groupsCard(screen);
  const name = h("input", { required: true, maxlength: 64, placeholder: "such as sawing", autocapitalize: "none", autocomplete: "off" });
  const record = (activity) => ask("teach/record", { zone: chosen, activity });
  const showing = showingCard(screen, () => chosen);
  const takeCard = h("form.card", { onsubmit: acting(() => record(name.value)) }, h("h2", {}, "Teach an activity"), h("p.hint", {}, "Name it, press Record, and work for ten cycles."), h("label.field", {}, h("span", {}, "Activity"), name), h("button.primary", { type: "submit" }, icon("teach"), "Record"));
  const controls = h("div.stack", {}, zoneField, takeCard, showing.card, known, groups.node, card("Bundle", "All that this zone has been taught, as one file.", files), undo);
  fill(root, h("div.columns", {}, h("div.beside", {}, picture), h("div.stack", {}, progress(signal), showing.editor, controls)));

  const drawZones = onChange((names) => {
    const onchange = ({ target }) => ((target.value = chosen = mayDrop(screen) ? target.value : chosen), show(state));
    const select = h("select", { value: chosen, onchange }, names.map((one) => h("option", { value: one }, zoneName(one))));
    zoneField.hidden = names.length < 2;
    fill(zoneField, names.length > 1 && h("label.field", {}, h("span", {}, "Zone"), select));
  });
  const drawZone = onChange((zone) => {
    fill(layer, zoneShape(zone));
    layer.firstChild.classList.add("spotlit");
    fill(known, knownCard(zone, record));
    fill(files, bundleButtons(zone));
    groups.follow(zone);
    takeCard.hidden = groups.node.hidden = zone.only_counts;
  });
  const showUndo = () => get("settings").then(({ last_change }) => fill(undo, undoLine(screen, last_change, showUndo)), (error) => fill(undo, failure(error, showUndo)));
  const drawUndo = onChange(showUndo);

  function show({ teaching }) {
    const wanted = isBusy(teaching) ? teaching.zone : chosen;
    const { name, left, top, right, bottom, takes, only_counts } = teachable().find((zone) => zone.name === wanted) ?? teachable()[0];
    chosen = name;
    drawZones(teachable().map((zone) => zone.name));
    drawZone({ name, left, top, right, bottom, takes, only_counts });
    drawUndo([teaching.number, isBusy(teaching)]);
    controls.inert = isBusy(teaching);
  }
  onState(signal, show);
}

function bundleButtons({ name: zone, takes }) {
  const upload = acting(async () => {
    const [file] = input.files;
    input.value = "";
    if (file?.size > schema.upload_bytes) throw new Error(`That file is too large; the limit is ${schema.upload_bytes / 2 ** 20} MB.`);
    if (file) await ask(query("bundle", { zone }), file);
  });
  const input = h("input", { type: "file", hidden: true, onchange: upload });
  return [
    takes.length > 0 && h("a.button", { href: `api/${query("bundle", { zone })}`, download: true }, icon("download"), "Download"),
    h("button", { onclick: () => input.click() }, icon("upload"), "Upload"),
    input,
  ];
}
