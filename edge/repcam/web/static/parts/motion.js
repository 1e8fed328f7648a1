// Draws a trace: a dot for each cell that moved. There is no picture to show.

import { get, query } from "../device.js";
import { failure, fill, h } from "../dom.js";

const CELL = 14;
const TRAIL_S = 0.25;

const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

function sized(canvas, [rows, columns], cell) {
  Object.assign(canvas, { width: columns * cell, height: rows * cell });
  const context = canvas.getContext("2d");
  context.fillStyle = "#ffab40";
  return context;
}

export function thumbnail(picture) {
  const canvas = h("canvas.thumbnail", { "aria-hidden": true });
  if (!picture) return canvas;
  const [context, columns] = [sized(canvas, picture.grid, 8), picture.grid[1]];
  bytes(picture.heat).forEach((heat, place) => {
    context.globalAlpha = Math.sqrt(heat / 255);
    context.fillRect((place % columns) * 8, Math.floor(place / columns) * 8, 7, 7);
  });
  return canvas;
}

// It plays in a loop for as long as it is on the page. `which` is {id}, {usual} or {zone, take}.
export const player = (which) => scrubber(() => get(query("replay", which))).node;

// The same for any replay that `load` gives. `onTime` is told each time that is drawn.
export function scrubber(load, onTime = () => {}) {
  const canvas = h("canvas", { role: "img", "aria-label": "A replay of the motion" });
  const slider = h("input", { type: "range", min: 0, step: 0.05, value: 0, "aria-label": "Time", oninput: () => play(false) });
  const button = h("button.quiet", { onclick: () => play(!playing) });
  const controls = h("div.row", {}, button, slider);
  const node = h("div.player", {}, canvas, controls);
  let playing;
  function play(on) {
    playing = on;
    button.textContent = on ? "Pause" : "Play";
  }
  play(!matchMedia("(prefers-reduced-motion)").matches);

  const begin = () => load().then(
    ({ grid, times, offsets, cells }) => {
      const [context, data] = [sized(canvas, grid, CELL), bytes(cells)];
      const extent = reach(grid, data);
      let [now, lastMs] = [0, performance.now()];
      slider.max = times.at(-1);
      requestAnimationFrame(function frame(ms) {
        if (!node.isConnected) return;
        now = playing ? (now + Math.max(ms - lastMs, 0) / 1000) % times.at(-1) : slider.valueAsNumber;
        [slider.value, lastMs] = [now, ms];
        onTime(slider.valueAsNumber);
        context.clearRect(0, 0, canvas.width, canvas.height);
        dots(context, extent, 0.4);
        times.forEach((t, sample) => {
          if (t <= now && t > now - TRAIL_S) dots(context, data.subarray(3 * offsets[sample], 3 * offsets[sample + 1]), 1 - (now - t) / TRAIL_S);
        });
        requestAnimationFrame(frame);
      });
    },
    (error) => fill(node, failure(error, () => (fill(node, canvas, controls), begin()))),
  );
  begin();
  return { node, now: () => slider.valueAsNumber, seek: (seconds) => (play(false), (slider.value = seconds)) };
}

// A faint dot for every cell, larger where anything moved, so that the eye has a frame for the motion.
function reach([rows, columns], cells) {
  const all = Array.from({ length: rows * columns }, (_, place) => [Math.floor(place / columns), place % columns, 1]);
  for (let at = 0; at < cells.length; at += 3) all[cells[at] * columns + cells[at + 1]][2] = 6;
  return all.flat();
}

function dots(context, cells, opacity) {
  context.globalAlpha = opacity * opacity;
  context.beginPath();
  for (let at = 0; at < cells.length; at += 3) {
    const [x, y, radius] = [(cells[at + 1] + 0.5) * CELL, (cells[at] + 0.5) * CELL, (CELL / 2) * Math.sqrt(Math.min(cells[at + 2], 16) / 16)];
    context.moveTo(x, y);
    context.arc(x, y, radius, 0, 2 * Math.PI);
  }
  context.fill();
}
