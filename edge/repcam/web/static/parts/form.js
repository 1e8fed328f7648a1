// A draft of the settings, with the bar that saves it, and the way back.

import { get, post, refreshState } from "../device.js";
import { acting, busy, failure, fill, h, icon, toast } from "../dom.js";

// Of keys that a refusal may name on a screen that does not show them.
const FAR_LABELS = { down_after_s: "“Stopped after”", slow_percent: "“Slow by”", odd_alarm: "“Alarm on an odd cycle”" };

const same = (one, other) => JSON.stringify(sorted(one)) === JSON.stringify(sorted(other));

function sorted(value) {
  if (Array.isArray(value)) return value.map(sorted);
  return value && typeof value === "object" ? Object.entries(value).sort().map(sorted) : value;
}

// By its saved name, an item keeps what the page is not shown.
const remembered = (items) => items.map((item) => ({ ...item, was: item.name }));

// A screen sets `unsaved` while it holds what the user would lose.
export const mayDrop = (screen) => !screen?.unsaved || confirm("Go on without saving your changes?");

// `draw(form)` gives the content. `form.draft` may be changed freely, with `form.changed()` after it.
export async function settingsForm(screen, draw) {
  const [content, footer, problem] = [h("div", {}, busy("Loading the settings…")), h("div"), h("div")];
  const saveButton = h("button.primary", { type: "submit" }, "Save");
  const bar = h("div.savebar", { hidden: true }, problem, h("div.row", {}, h("span.grow", {}, "Not saved yet"), h("button", { onclick: () => begin(loaded) }, "Discard"), saveButton));
  fill(screen.root, h("form", { onsubmit: acting(save), novalidate: true }, content, footer, bar));
  let [loaded, was, blank] = [null, null, null];

  const differing = () => Object.keys(blank).filter((section) => !same(blank[section], form.draft[section]));
  const form = {
    changed() {
      screen.unsaved = differing().length > 0;
      bar.hidden = !screen.unsaved;
    },
  };

  function begin(answer) {
    [loaded, was] = [answer, answer.settings];
    blank = { ...was, camera: was.camera ?? {}, zones: remembered(was.zones), notify: remembered(was.notify) };
    Object.assign(form, { draft: structuredClone(blank), saved: was, hasMqttPassword: answer.has_mqtt_password });
    fill(problem);
    fill(content, draw(form));
    fill(footer, undoLine(screen, answer.last_change, load));
    form.changed();
  }

  async function load() {
    try {
      begin(await get("settings"));
    } catch (error) {
      fill(content, failure(error, load));
    }
  }

  async function save() {
    const pick = (settings) => Object.fromEntries(differing().map((section) => [section, settings[section]]));
    if (form.maySave?.() === false) return;
    for (const control of content.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
    for (const note of content.querySelectorAll(".problem")) note.remove();
    fill(problem);
    content.inert = true;
    try {
      const answer = await post("settings", { was: { ...pick(was), camera: was.camera }, now: pick(form.draft) });
      await refreshState().catch(() => {});
      begin(answer);
      toast("Saved, and in use.");
    } catch (error) {
      content.inert = false;
      const message = pointAt(content, error, form.reveal);
      fill(problem, message && failure({ message }));
      if (error.status === 409) problem.firstChild?.append(h("button", { onclick: load }, "Load the settings again"));
    }
    content.inert = false;
  }

  await load();
}

const labelOf = (control) => {
  const holder = control.closest("fieldset") ?? control.closest("label");
  return `“${(holder.querySelector("legend, span") ?? holder).textContent}”`;
};

// Puts the refusal beside the control at fault, with the form's own words for any keys. With no such control, returns it.
function pointAt(content, { field, message }, reveal) {
  if (field) reveal?.(field);
  const named = (selector) => content.querySelector(`[name${selector}]`);
  const text = message.replace(/`(\w+)`/g, (_, key) => {
    const other = named(`$=".${key}"`);
    return other ? labelOf(other) : (FAR_LABELS[key] ?? key);
  });
  const control = field && named(`="${CSS.escape(field)}"`);
  if (!control) return text;
  control.closest("details")?.setAttribute("open", "");
  control.ariaInvalid = true;
  control.closest(".row, .fields, fieldset, .toggle").after(h("p.problem", { role: "alert" }, text));
  control.focus();
  control.scrollIntoView({ block: "center" });
  return null;
}

// It names one change, and takes back only that one.
export function undoLine(screen, change, after) {
  if (!change) return null;
  const onclick = acting(async () => {
    if (!mayDrop(screen)) return;
    try {
      await post("undo", { id: change.id });
    } catch (error) {
      if (error.status === 409) await get("settings").then(({ last_change }) => node.replaceWith(undoLine(screen, last_change, after) ?? ""));
      throw error;
    }
    await refreshState();
    await after();
    toast(change.undone ? "Done again." : "Undone.");
  });
  const text = `${change.undone ? "Undone" : "Last change"}: ${change.label}`;
  const node = h("p.undo", {}, h("span.hint", {}, text), h("button.quiet", { onclick }, icon("undo"), change.undone ? "Redo" : "Undo"));
  return node;
}
