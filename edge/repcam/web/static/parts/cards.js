// What the cards of Outputs are built from.

import { fill, h, icon } from "../dom.js";

// A card that can draw itself again, with the focus where it was.
export function redrawn(form, draw) {
  const node = h("div");
  function again() {
    const controls = () => [...node.querySelectorAll("input, select, button")];
    const place = controls().indexOf(document.activeElement);
    fill(node, draw(form, again));
    form.changed();
    if (place >= 0) (controls()[place] ?? controls().at(-1)).focus();
  }
  fill(node, draw(form, again));
  return node;
}

export const addButton = (text, onclick) => h("div.row", {}, h("button", { onclick }, icon("add"), text));
export const items = (rows) => rows.length > 0 && h("ul.items", {}, rows);
