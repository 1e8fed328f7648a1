// How much moved along a recording, with the marked cycles above and the counted ones below.

import { fill, h } from "../dom.js";

export function timeline({ seconds, amounts }, seek) {
  const percent = (t) => `${(100 * t) / seconds}%`;
  const path = `M0 1${amounts.map((amount, at) => `V${1 - amount}H${at + 1}`).join("")}V1z`;
  const [marked, counted, needle] = [h("div.band.marked"), h("div.band.counted"), h("i.needle")];
  const scrub = ({ clientX, buttons }) => {
    const { left, width } = node.getBoundingClientRect();
    if (buttons) seek(((clientX - left) / width) * seconds);
  };
  const node = h(
    "div.timeline",
    { role: "img", "aria-label": "The motion along the recording", onpointerdown: scrub, onpointermove: scrub },
    marked,
    h("svg", { viewBox: `0 0 ${amounts.length} 1`, preserveAspectRatio: "none" }, h("path", { d: path })),
    counted,
    needle,
  );

  function block(kind, began, ended, cuts) {
    const one = h(kind, {}, cuts.map(() => h("i")));
    cuts.forEach((cut, at) => (one.children[at].style.left = `${(100 * (cut - began)) / (ended - began)}%`));
    Object.assign(one.style, { left: percent(began), width: percent(ended - began) });
    return one;
  }
  return {
    node,
    point: (t) => (needle.style.left = percent(t)),
    mark: (cycles, cuts) => fill(marked, cycles.map(([began, ended], at) => began != null && block("span", began, Math.max(ended ?? began, began), at ? [] : cuts))),
    count: (found) => fill(counted, found.map(({ began_s, ended_s, steps, remark }) => block(remark ? "span.odd" : "span", began_s, ended_s, steps.slice(0, -1).map(([, t]) => t)))),
  };
}
