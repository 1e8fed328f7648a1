import { get, post } from "../device.js";
import { acting, card, fill, h, icon, iconButton, segments, toast } from "../dom.js";
import { fieldsOf } from "../parts/fields.js";
import { settingsForm } from "../parts/form.js";
import { boxAround, drawOn, edgesOf, editable, pointsOf } from "../parts/shapes.js";
import { ignoredShape, lineShape, stage, zoneShape } from "../parts/stage.js";
import { plural } from "../words.js";

const TOOLS = { zone: "Zones", ignore: "Ignored areas", line: "Counting lines" };
const HINTS = {
  zone: "Drag on the picture to draw a zone round one machine or bench.",
  ignore: "Drag over a fan, a window or a screen. Nothing there is counted.",
  line: "Drag across a belt. Each item that crosses the line is counted.",
};
const FIRST_SHAPES = { zone: [0.3, 0.3, 0.7, 0.7], ignore: [0.4, 0.4, 0.6, 0.6], line: [0.5, 0.3, 0.5, 0.7] };
const TURNS = [[0, "As it is"], [90, "A quarter clockwise"], [180, "Upside down"], [270, "A quarter anticlockwise"]];
const LINE_ROOM = 0.1;

export function zones(screen) {
  const [picture, layer] = stage(screen.signal);
  const [hint, panel] = [h("p.hint.caption"), h("div.stack")];
  const tools = segments("What to draw", TOOLS, "zone", (chosen) => ((tool = chosen), draw()));
  const nodes = new Map();
  let [form, tool, selected] = [null, "zone", null];
  picture.classList.add("editing");
  drawOn(layer, () => tool, add);

  function add(points) {
    if (tool === "ignore") form.draft.ignore.push((selected = edgesOf(points)));
    else if (tool === "zone") selected = newZone("zone", points);
    else selected = Object.assign(zoneForLine(points), { line: points });
    draw();
    nodes.get(selected)[0].focus({ preventScroll: true });
  }

  function newZone(stem, points) {
    let number = 1;
    while ([...form.saved.zones, ...form.draft.zones].some(({ name }) => name === `${stem} ${number}`)) number++;
    form.draft.zones.push({ name: `${stem} ${number}`, ...edgesOf(points) });
    return form.draft.zones.at(-1);
  }

  function zoneForLine(line) {
    const middle = [(line[0] + line[2]) / 2, (line[1] + line[3]) / 2];
    return form.draft.zones.find((zone) => !zone.line && !zone.cycle_s && holds(zone, middle)) ?? newZone("belt", boxAround(line, LINE_ROOM));
  }

  function remove(item) {
    const list = tool === "ignore" ? form.draft.ignore : form.draft.zones;
    if (tool === "line") delete item.line;
    else list.splice(list.indexOf(item), 1);
    draw();
    panel.querySelector(".row button").focus({ preventScroll: true });
  }

  function select(item) {
    selected = item;
    for (const [other, parts] of nodes) for (const part of parts) part.classList.toggle("selected", other === item);
  }

  async function propose() {
    const middle = ({ left, top, right, bottom }) => [(left + right) / 2, (top + bottom) / 2];
    const drawn = [...form.draft.zones.filter(({ name }) => name !== "all"), ...form.draft.ignore];
    const found = (await get("proposals")).zones;
    const fresh = found.filter((place) => !drawn.some((area) => holds(area, middle(place))));
    for (const place of fresh) selected = newZone("zone", pointsOf(place));
    draw();
    if (fresh.length) toast(`${plural(fresh.length, "zone")} proposed. Name and save ${fresh.length > 1 ? "them" : "it"}.`);
    else toast(found.length ? "Each rhythm that was seen has its zone already." : "No rhythm seen yet. Work for ten cycles, then ask again.", "warn");
  }

  function entry(item, index) {
    const isLine = tool === "line";
    const label = { zone: `Zone ${item.name}`, ignore: `Ignored area ${index + 1}`, line: `Line of ${item.name}` }[tool];
    const body = isLine ? lineShape(item.line) : tool === "zone" ? zoneShape(item) : ignoredShape(item);
    const shape = editable(layer, body, {
      kind: isLine ? "line" : "box",
      label,
      points: isLine ? item.line : pointsOf(item),
      set: (points) => (Object.assign(item, isLine ? { line: points } : edgesOf(points)), form.changed()),
      select: () => select(item),
      remove: () => remove(item),
    });
    const rename = () => (fill(body, h("span.tag", {}, item.name ?? "")), form.changed());
    const fields = fieldsOf(item, `zones[${index}]`, rename);
    const title = tool === "zone" ? fields.text("name", "Name", { maxlength: 64 }) : h("span.grow", {}, label);
    const row = h("li", { onfocusin: () => select(item) }, h("div.row", {}, title, iconButton("remove", `Remove: ${label}`, () => remove(item))), tool === "zone" && zoneOptions(item, fields, form.saved.zones.some(({ name }) => name === item.name)));
    nodes.set(item, [shape, row]);
  }

  function draw() {
    const { zones, ignore, camera } = form.draft;
    const withLines = zones.filter(({ line }) => line);
    nodes.clear();
    ({ zone: zones, ignore, line: withLines })[tool].forEach(entry);
    const others = [
      tool !== "ignore" && ignore.map((area) => ignoredShape(edgesOf(pointsOf(area)))),
      tool !== "zone" && zones.map((zone) => zoneShape({ name: zone.name, ...edgesOf(pointsOf(zone)) })),
      tool !== "line" && withLines.map(({ line }) => lineShape(line)),
    ];
    const [shapes, rows] = [0, 1].map((part) => [...nodes.values()].map((parts) => parts[part]));
    const none = { zone: "With no zone, the whole picture is watched as one.", ignore: "Nothing is ignored.", line: "There is no line." }[tool];
    const buttons = h("div.row", {}, h("button", { onclick: () => add([...FIRST_SHAPES[tool]]) }, icon("add"), "Add"), tool === "zone" && h("button", { onclick: acting(propose) }, "Propose zones"));
    const cameraFields = fieldsOf(camera, "camera", form.changed);
    fill(layer, h("div.others", {}, others), shapes);
    fill(hint, HINTS[tool]);
    fill(
      panel,
      card(TOOLS[tool], !rows.length && none, buttons, rows.length > 0 && h("ul.items", {}, rows)),
      card("Camera", "Turn the picture before you draw on it.", h("div.fields", {}, cameraFields.choice("rotate", "Picture", TURNS, 0), cameraFields.choice("mains_hz", "Lamps flicker at", [[50, "50 Hz"], [60, "60 Hz"], [0, "No flicker"]], 50))),
    );
    select(selected);
    form.changed();
  }

  settingsForm(screen, (loaded) => {
    form = loaded;
    draw();
    return h("div.columns", {}, h("div.beside", {}, tools, picture, hint), panel);
  });
}

function holds(area, [x, y]) {
  const [left, top, right, bottom] = pointsOf(area);
  return left <= x && x <= right && top <= y && y <= bottom;
}

async function forgetCycles({ name }) {
  if (!confirm(`Forget the cycles that “${name}” has learnt by itself? Its work will need three cycles to start again. Totals and takes stay.`)) return;
  await post("templates/forget", { zone: name });
  toast(`“${name}” has forgotten its cycles.`);
}

const zoneOptions = (zone, fields, isSaved) =>
  h(
    "details",
    {},
    h("summary", {}, "How it counts"),
    h(
      "div.fields",
      {},
      !zone.line && fields.number("cycle_s", "A cycle takes about", "s", "find out"),
      fields.number("min_cycles", "Shortest bout", "cycles", "usual"),
      fields.number("max_pause_s", "Longest pause", "s", "usual"),
    ),
    !zone.line && h("p.hint", {}, "Give a cycle's time only for very slow work, or to say which rhythm is meant. The zone then counts and names nothing else."),
    !zone.line && fields.toggle("unknown", "Also count work that was not taught"),
    !zone.line && isSaved && h("div.row", {}, h("button", { type: "button", onclick: acting(() => forgetCycles(zone)) }, "Forget learnt cycles")),
  );
