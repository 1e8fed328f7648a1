// A draft of the settings, with the bar that saves it, and the way back.

import { get, post, refreshState } from "../device.js";
import { acting, busy, failure, fill, h, icon, toast } from "../dom.js";

const same = (one, other) => JSON.stringify(sorted(one)) === JSON.stringify(sorted(other));

function sorted(value) {
  if (Array.isArray(value)) return value.map(sorted);
  return value && typeof value === "object" ? Object.entries(value).sort().map(sorted) : value;
}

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
    blank = { ...was, camera: was.camera ?? {}, zones: was.zones.map((zone) => ({ ...zone, was: zone.name })) };
    Object.assign(form, { draft: structuredClone(blank), saved: was, hasMqttPassword: answer.has_mqtt_password });
    fill(problem);
    fill(content, draw(form));
    fill(footer, undoLine(answer.last_change, load));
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
    for (const control of content.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
    fill(problem);
    content.inert = true;
    try {
      const answer = await post("settings", { was: pick(was), now: pick(form.draft) });
      await refreshState().catch(() => {});
      begin(answer);
      toast("Saved, and in use.");
    } catch (error) {
      content.inert = false;
      fill(problem, failure({ message: pointAt(content, error) }));
      if (error.status === 409) problem.firstChild.append(h("button", { onclick: load }, "Load the settings again"));
    }
    content.inert = false;
  }

  await load();
}

// Marks the control at fault, and calls it by its label.
function pointAt(content, { field, message }) {
  const control = field && content.querySelector(`[name="${CSS.escape(field)}"]`);
  if (!control) return message;
  control.closest("details")?.setAttribute("open", "");
  control.ariaInvalid = true;
  control.focus();
  control.scrollIntoView({ block: "center" });
  return message.replace(field, () => `“${control.closest(".field, fieldset, label").firstChild.textContent}”`);
}

export function undoLine(change, after) {
  if (!change) return null;
  const onclick = acting(async () => {
    await post("undo");
    await refreshState();
    await after();
    toast(change.undone ? "Done again." : "Undone.");
  });
  const text = `${change.undone ? "Undone" : "Last change"}: ${change.label}`;
  return h("p.undo", {}, h("span.hint", {}, text), h("button.quiet", { onclick }, icon("undo"), change.undone ? "Redo" : "Undo"));
}
