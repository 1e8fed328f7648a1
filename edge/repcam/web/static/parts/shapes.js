// Drawing, moving and sizing boxes and lines on the picture, by finger, mouse or keyboard.
// Both are four numbers, [x1, y1, x2, y2], in fractions of the picture.

import { schema } from "../device.js";
import { h } from "../dom.js";
import { lineShape, placeBox, placeLine, placePoint } from "./stage.js";

const STEP = 0.01;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CORNERS = { box: [[0, 1], [2, 1], [0, 3], [2, 3]], line: [[0, 1], [2, 3]] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const rounded = (points) => points.map((value) => Math.round(value * 1000) / 1000);

export const pointsOf = ({ left = 0, top = 0, right = 1, bottom = 1 }) => [left, top, right, bottom];
export const edgesOf = ([left, top, right, bottom]) => ({ left, top, right, bottom });

// The box that two corners span, with `room` round it, and never too small for the device.
export function boxAround([x1, y1, x2, y2], room = 0) {
  const span = (a, b) => {
    const low = clamp(Math.min(a, b) - room, 0, 1 - schema.min_side);
    return [low, clamp(Math.max(a, b) + room, low + schema.min_side, 1)];
  };
  const [[left, right], [top, bottom]] = [span(x1, x2), span(y1, y2)];
  return rounded([left, top, right, bottom]);
}

export function moved([x1, y1, x2, y2], dx, dy) {
  dx = clamp(dx, -Math.min(x1, x2), 1 - Math.max(x1, x2));
  dy = clamp(dy, -Math.min(y1, y2), 1 - Math.max(y1, y2));
  return rounded([x1 + dx, y1 + dy, x2 + dx, y2 + dy]);
}

// The box, grown so that the line lies within it.
export const holding = ([left, top, right, bottom], [x1, y1, x2, y2]) => [Math.min(left, x1, x2), Math.min(top, y1, y2), Math.max(right, x1, x2), Math.max(bottom, y1, y2)];

function stretched(kind, points, [xAt, yAt], dx, dy) {
  const result = [...points];
  result[xAt] = clamp(points[xAt] + dx, 0, 1);
  result[yAt] = clamp(points[yAt] + dy, 0, 1);
  return kind === "box" ? boxAround(result) : rounded(result);
}

function drag(layer, down, move, end = () => {}) {
  const { left, top, width, height } = layer.getBoundingClientRect();
  const at = (event) => [clamp((event.clientX - left) / width, 0, 1), clamp((event.clientY - top) / height, 0, 1)];
  const controller = new AbortController();
  const on = (type, work) =>
    addEventListener(type, (event) => event.pointerId === down.pointerId && work(event), { signal: controller.signal });
  down.stopPropagation();
  on("pointermove", (event) => move([...at(down), ...at(event)]));
  on("pointerup", (event) => (controller.abort(), end([...at(down), ...at(event)])));
  on("pointercancel", () => (controller.abort(), end([0, 0, 0, 0])));
}

// A drag on the bare picture draws a new shape of the kind that `kind()` gives.
export function drawOn(layer, kind, drawn) {
  layer.addEventListener("pointerdown", (down) => {
    if (down.button) return;
    const isLine = kind() === "line";
    const sketch = isLine ? lineShape([0, 0, 0, 0]) : h("div.box.sketch");
    const shape = (points) => (isLine ? rounded(points) : boxAround(points));
    const move = (points) => layer.append(isLine ? placeLine(sketch, points) : placeBox(sketch, edgesOf(shape(points))));
    drag(layer, down, move, (points) => {
      sketch.remove();
      if (Math.hypot(points[2] - points[0], points[3] - points[1]) > schema.min_side) drawn(shape(points));
    });
  });
}

// Makes `body` a shape that can be changed. `shape` is {kind, label, points, set, select, remove}.
// `set` is given the new points, and whether the shape moved as one; it returns those that it takes.
export function editable(layer, body, shape) {
  const handles = CORNERS[shape.kind].map(() => h("span.handle"));
  const node = h("div.shape", { tabindex: 0, role: "application", "aria-label": `${shape.label}. Arrows move it, and with Shift change its size.` }, body, handles);
  function place(points) {
    shape.points = points;
    node.classList.toggle("whole", String(points) === "0,0,1,1"); // it cannot move, so a drag draws on it
    if (shape.kind === "box") placeBox(body, edgesOf(points));
    else placeLine(body, points);
    CORNERS[shape.kind].forEach(([xAt, yAt], index) => placePoint(handles[index], points[xAt], points[yAt]));
  }
  const change = (points, isMove) => place(shape.set(points, isMove));
  node.addEventListener("focus", shape.select);
  node.addEventListener("pointerdown", (down) => {
    const [from, corner] = [shape.points, CORNERS[shape.kind][handles.indexOf(down.target)]];
    node.focus({ preventScroll: true });
    drag(layer, down, ([x1, y1, x2, y2]) => change(corner ? stretched(shape.kind, from, corner, x2 - x1, y2 - y1) : moved(from, x2 - x1, y2 - y1), !corner));
  });
  node.addEventListener("keydown", (event) => {
    if (event.key === "Delete" || event.key === "Backspace") shape.remove();
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const [dx, dy] = ARROWS[event.key].map((way) => way * STEP);
    change(event.shiftKey ? stretched(shape.kind, shape.points, [2, 3], dx, dy) : moved(shape.points, dx, dy), !event.shiftKey);
  });
  place(shape.points);
  return node;
}
