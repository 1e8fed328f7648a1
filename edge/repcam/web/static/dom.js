// Builds elements. Strings only ever become text nodes, so a name can never be markup.

import { events } from "./device.js";

const SVG = new Set(["svg", "path", "line"]);
const RETRY_MS = 500;

// h("button.primary", {onclick}, "Save")
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (tag === "button") node.type = "button";
  if (classes.length) node.classList.add(...classes);
  fill(node, ...children);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key === "value" || key === "checked") node[key] = value;
    else if (key.startsWith("aria-") || key.startsWith("data-")) node.setAttribute(key, value);
    else if (value !== false && value != null) node.setAttribute(key, value === true ? "" : value);
  }
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
}

// Leaves the node alone if nothing has changed, so that a selection or a screen reader is not disturbed.
export function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

// A function that calls `draw` only with a value that differs from the last one.
export function onChange(draw) {
  let last;
  return (value) => {
    const now = JSON.stringify(value);
    if (now !== last) draw(value);
    last = now;
  };
}

const ICONS = {
  live: "M3 12h4l3-7 4 14 3-7h4",
  zones: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5M9 9h6v6H9z",
  teach: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  review: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5M12 8v4l3 2",
  reports: "M5 20v-7M12 20V5M19 20V10",
  outputs: "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
  operator: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21a8 6 0 0 1 16 0",
  device: "M4 7h9M17 7h3M15 5v4M4 12h3M11 12h9M9 10v4M4 17h10M18 17h2M16 15v4",
  add: "M12 5v14M5 12h14",
  remove: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  close: "M6 6l12 12M18 6L6 18",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  wall: "M3 5h18v12H3zM9 21h6",
  edit: "M4 20l1-4L16 5l3 3L8 19z",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
};

export const icon = (name) => h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));

export const iconButton = (name, label, onclick) =>
  h("button.quiet.square", { "aria-label": label, title: label, onclick }, icon(name));

export const card = (title, hint, ...children) =>
  h("section.card", {}, h("h2", {}, title), hint && h("p.hint", {}, hint), ...children);

export const empty = (title, text, ...more) => h("div.empty", {}, h("h2", {}, title), h("p.hint", {}, text), ...more);

export const busy = (text) => h("p.busy", { role: "status" }, h("span.spinner"), text);

// What failed for want of an answer is tried again by itself, as soon as the device answers.
export function failure(error, retry) {
  const node = h("div.note.bad", { role: "alert" }, h("p", {}, error.message), retry && h("button", { onclick: retry }, "Try again"));
  const again = () => setTimeout(() => node.isConnected && retry(), RETRY_MS);
  if (retry && !error.status) events.addEventListener("state", again, { once: true });
  return node;
}

// One of several, as a row of buttons. `options` maps each value to its label.
export function segments(label, options, value, onchoose) {
  const buttons = Object.entries(options).map(([key, text]) => {
    const onclick = ({ currentTarget }) => {
      for (const button of buttons) button.setAttribute("aria-pressed", button === currentTarget);
      onchoose(key);
    };
    return h("button", { "aria-pressed": key === value, onclick }, text);
  });
  return h("div.segments", { role: "group", "aria-label": label }, buttons);
}

export function toast(text, kind = "good") {
  const node = h(`p.toast.${kind}`, {}, text);
  fill(document.querySelector(".toasts"), node);
  setTimeout(() => node.remove(), kind === "bad" ? 9000 : 3000);
}

// A click handler that shows its button as busy, and a failure as a toast.
export const acting = (work) => async (event) => {
  event.preventDefault();
  const button = event.submitter ?? event.currentTarget;
  if (button.ariaBusy === "true") return;
  button.ariaBusy = true;
  try {
    await work(event);
  } catch (error) {
    toast(error.message, "bad");
  } finally {
    button.ariaBusy = false;
  }
};

// Resolves to the value of the option that is pressed, or to undefined. Each is [value, text].
export function choose(title, text, options) {
  return new Promise((resolve) => {
    const buttons = options.map(([value, label]) => h("button", { onclick: () => (resolve(value), node.close()) }, label));
    const node = dialog(title, h("p", {}, text), h("div.stack.choices", {}, buttons));
    node.addEventListener("close", () => resolve());
  });
}

export function dialog(title, ...children) {
  const close = iconButton("close", "Close", () => node.close());
  const node = h("dialog", { "aria-label": title, onclose: () => node.remove() }, h("header", {}, h("h2", {}, title), close), children);
  node.addEventListener("mousedown", ({ clientX: x, clientY: y, target }) => {
    const { left, right, top, bottom } = node.getBoundingClientRect();
    if (target === node && (x < left || x > right || y < top || y > bottom)) node.close();
  });
  document.body.append(node);
  node.showModal();
  return node;
}
