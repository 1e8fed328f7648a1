// The live picture, and the shapes that are laid over it.

import { promptly, repeat } from "../device.js";
import { h } from "../dom.js";

const EVERY_MS = 105;

// Returns the stage, and the layer on it that takes shapes.
export function stage(signal) {
  const image = h("img", { alt: "The camera's picture, with what moves in orange", draggable: "false" });
  const [layer, message] = [h("div.layer"), h("p.message", {}, "Waiting for the picture…")];
  const node = h("div.stage.blank", {}, image, message, layer);
  repeat(signal, EVERY_MS, async () => {
    const old = image.src;
    try {
      image.src = URL.createObjectURL(await (await promptly("picture.jpg")).blob());
      URL.revokeObjectURL(old);
      await image.decode();
    } catch (error) {
      message.textContent = "No picture";
      node.classList.add("blank");
      throw error;
    }
    node.classList.remove("blank");
    node.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
  }).then(() => URL.revokeObjectURL(image.src));
  return [node, layer];
}

const percent = (fraction) => `${fraction * 100}%`;

export function placeBox(node, { left, top, right, bottom }) {
  Object.assign(node.style, { left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top) });
  return node;
}

export function placePoint(node, x, y) {
  Object.assign(node.style, { left: percent(x), top: percent(y) });
  return node;
}

export function placeLine(node, ends) {
  for (const line of node.children) ["x1", "y1", "x2", "y2"].forEach((key, index) => line.setAttribute(key, percent(ends[index])));
  return node;
}

export const lineShape = (ends) => placeLine(h("svg.line", {}, h("line.grip"), h("line.stroke")), ends);

export const zoneShape = (zone) => placeBox(h("div.box", {}, zone.name !== "all" && h("span.tag", {}, zone.name)), zone);

export const ignoredShape = (area) => placeBox(h("div.box.ignored"), area);
