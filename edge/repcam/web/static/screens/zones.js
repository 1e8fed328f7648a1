import { post, state } from "../device.js";
import { acting, card, choose, fill, h, icon, iconButton, segments, toast } from "../dom.js";
import { fieldsOf } from "../parts/fields.js";
import { settingsForm } from "../parts/form.js";
import { showProposals } from "../parts/proposals.js";
import { boxAround, drawOn, edgesOf, editable, holding, moved, pointsOf } from "../parts/shapes.js";
import { ignoredShape, lineShape, stage, zoneShape } from "../parts/stage.js";

const TOOLS = { zone: "Zones", ignore: "Ignored areas", line: "Counting lines" };
const HINTS = {
  zone: "Drag on the picture to draw a zone round one machine or bench.",
  ignore: "Drag over a fan, a window or a screen. Nothing there is counted.",
  line: "Drag across a belt. Each item that crosses the line is counted.",
};
const FIRST_SHAPES = { zone: [0.3, 0.3, 0.7, 0.7], ignore: [0.4, 0.4, 0.6, 0.6], line: [0.5, 0.3, 0.5, 0.7] };
const MAINS = new Map([[50, "50 Hz"], [60, "60 Hz"], [0, "No flicker"]]);
const TURNS = new Map([[0, "As it is"], [90, "A quarter clockwise"], [180, "Upside down"], [270, "A quarter anticlockwise"]]);
const LINE_ROOM = 0.1;

export function zones(screen) {
  const [picture, layer] = stage(screen.signal);
  const [hint, panel, others] = [h("p.hint.caption"), h("div.stack"), h("div.others")];
  const tools = segments("What to draw", TOOLS, "zone", (chosen) => ((tool = chosen), draw()));
  const nodes = new Map();
  let [form, tool, selected] = [null, "zone", null];
  picture.classList.add("editing");
  drawOn(layer, () => tool, add);

  async function add(points) {
    if (tool === "ignore") form.draft.ignore.push((selected = edgesOf(points)));
    else if (tool === "zone") selected = newZone("zone", points);
    else {
      const zone = await zoneForLine(points);
      if (!zone) return;
      selected = Object.assign(zone, { line: points });
    }
    draw();
    nodes.get(selected)[0].focus({ preventScroll: true });
  }

  function newZone(stem, points) {
    let number = 1;
    while ([...form.saved.zones, ...form.draft.zones].some(({ name }) => name === `${stem} ${number}`)) number++;
    form.draft.zones.push({ name: `${stem} ${number}`, ...edgesOf(points) });
    return form.draft.zones.at(-1);
  }

  async function zoneForLine(line) {
    const holder = form.draft.zones.find((zone) => !zone.line && !zone.cycle_s && holds(zone, middleOf(line)));
    const options = holder && [["new", "Give the line a zone of its own"], ["same", `Count only what crosses it in “${holder.name}”`]];
    const answer = holder ? await choose("Whose line is it?", `It lies in “${holder.name}”, which counts cycles. A zone with a line counts nothing else.`, options) : "new";
    if (answer === "same") return Object.assign(holder, edgesOf(holding(pointsOf(holder), line)));
    return answer && newZone("belt", boxAround(line, LINE_ROOM));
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

  function take(place, cycleSeconds) {
    selected = Object.assign(newZone("zone", pointsOf(place)), cycleSeconds && { cycle_s: cycleSeconds });
    draw();
    toast(`Added as “${selected.name}”. Name it, and save.`);
  }

  function propose() {
    const drawn = () => [...form.draft.zones, ...form.draft.ignore].filter((area) => String(pointsOf(area)) !== "0,0,1,1");
    showProposals(screen.signal, (place) => !drawn().some((area) => holds(area, middleOf(pointsOf(place)))), take);
  }

  // A belt's zone and its line stay together: each takes the other along, and the zone holds the line.
  function reshape(item, points, isMove) {
    const [box, isLine] = [pointsOf(item), tool === "line"];
    const [dx, dy] = [0, 1].map((axis) => points[axis] - (isLine ? item.line : box)[axis]);
    if (isLine) item.line = points;
    else if (item.line && isMove) item.line = moved(item.line, dx, dy);
    const wanted = !isLine ? points : isMove ? moved(box, dx, dy) : box;
    Object.assign(item, edgesOf(item.line ? holding(wanted, item.line) : wanted));
    drawOthers();
    form.changed();
    return isLine ? item.line : pointsOf(item);
  }

  function entry(item, index) {
    const isLine = tool === "line";
    const label = { zone: `Zone ${item.name}`, ignore: `Ignored area ${index + 1}`, line: `Line of ${item.name}` }[tool];
    const body = isLine ? lineShape(item.line) : tool === "zone" ? zoneShape(item) : ignoredShape(item);
    const shape = editable(layer, body, {
      kind: isLine ? "line" : "box",
      label,
      points: isLine ? item.line : pointsOf(item),
      set: (points, isMove) => reshape(item, points, isMove),
      select: () => select(item),
      remove: () => remove(item),
    });
    const rename = () => (fill(body, h("span.tag", {}, item.name ?? "")), form.changed());
    const fields = fieldsOf(item, `zones[${index}]`, rename);
    const title = tool === "zone" ? fields.text("name", "Name", { maxlength: 64 }) : h("span.grow", {}, label);
    const row = h("li", { onfocusin: () => select(item) }, h("div.row", {}, title, iconButton("remove", `Remove: ${label}`, () => remove(item))), tool === "zone" && zoneOptions(item, fields, form.saved.zones.some(({ name }) => name === item.name)));
    nodes.set(item, [shape, row]);
  }

  function drawOthers() {
    const { zones, ignore } = form.draft;
    fill(
      others,
      tool !== "ignore" && ignore.map((area) => ignoredShape(edgesOf(pointsOf(area)))),
      tool !== "zone" && zones.map((zone) => zoneShape({ name: zone.name, ...edgesOf(pointsOf(zone)) })),
      tool !== "line" && zones.map(({ line }) => line && lineShape(line)),
    );
  }

  function draw() {
    const { zones, ignore, camera } = form.draft;
    nodes.clear();
    ({ zone: zones, ignore, line: zones.filter(({ line }) => line) })[tool].forEach(entry);
    drawOthers();
    const [shapes, rows] = [0, 1].map((part) => [...nodes.values()].map((parts) => parts[part]));
    const none = { zone: "With no zone, the whole picture is watched as one.", ignore: "Nothing is ignored.", line: "There is no line." }[tool];
    const buttons = h("div.row", {}, h("button", { onclick: () => add([...FIRST_SHAPES[tool]]) }, icon("add"), "Add"), tool === "zone" && h("button", { onclick: propose }, "Propose zones"));
    const cameraFields = fieldsOf(camera, "camera", form.changed);
    fill(layer, others, shapes);
    fill(hint, HINTS[tool]);
    fill(
      panel,
      card(TOOLS[tool], !rows.length && none, buttons, rows.length > 0 && h("ul.items", {}, rows)),
      card("Camera", "When you save a turn, the zones turn with the picture. What they have learnt or been taught does not.", h("div.fields", {}, cameraFields.choice("rotate", "Picture", TURNS), cameraFields.choice("mains_hz", "Lamps flicker at", MAINS))),
    );
    select(selected);
    form.changed();
  }

  function maySave() {
    const isTurned = (form.draft.camera.rotate ?? 0) !== (form.saved.camera?.rotate ?? 0);
    const isTaught = state.zones.some(({ takes }) => takes.length);
    return !(isTurned && isTaught) || confirm("What was taught does not turn with the picture. Taught work will not be counted until you forget it and teach it again. Turn the picture all the same?");
  }

  settingsForm(screen, (loaded) => {
    form = Object.assign(loaded, { maySave, reveal: (field) => field.startsWith("zones") && tool !== "zone" && tools.firstChild.click() });
    draw();
    return h("div.columns", {}, h("div.beside", {}, tools, picture, hint), panel);
  });
}

const middleOf = ([x1, y1, x2, y2]) => [(x1 + x2) / 2, (y1 + y2) / 2];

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
