// Showing a cycle: record some work, mark one cycle of it, cut that into steps, and see what is then counted.

import { get, onState, post, schema } from "../device.js";
import { acting, card, fill, h, icon, iconButton, onChange } from "../dom.js";
import { sentence, zoneName } from "../words.js";
import { scrubber } from "./motion.js";
import { ask, isBusy } from "./progress.js";
import { timeline } from "./timeline.js";

// It outlasts the screen, so that a look at another loses no mark.
let draft = {};

export function showingCard({ signal }, chosenZone) {
  const editor = h("div", { hidden: true });
  const record = h("button", { onclick: acting(() => ask("show/record", { zone: chosenZone() })) }, icon("teach"), "Record some work");
  let shown = null;

  async function load(teaching) {
    const recording = await get("show/recording");
    if (recording.id !== draft.id) draft = { id: recording.id, activity: draft.activity ?? "", cycles: [[null, null]], steps: [] };
    if (recording.id && recording.id !== shown?.id) fill(editor, (shown = marking(recording, () => (editor.hidden = draft.isClosed = true))).node);
    editor.hidden = !recording.id || draft.isClosed || teaching.phase === "filming";
    shown?.follow(teaching);
  }
  const reload = onChange((teaching) => load(teaching).catch(() => {}));
  onState(signal, ({ teaching: { number, phase, outcome } }) => reload({ number, phase, outcome }));
  return { editor, card: card("Show a cycle", "For work of several steps, or whose cycles differ. Mark one cycle, and name its steps to have them timed.", h("div.row", {}, record)) };
}

function marking(recording, close) {
  const line = timeline(recording, (t) => view.seek(t));
  const view = scrubber(() => get("show/replay"), line.point);
  const [fields, found, refusal] = [h("fieldset.stack"), h("ol.found"), h("div", { role: "alert" })];
  const name = h("input", { required: true, maxlength: 64, value: draft.activity, placeholder: "such as assembly", autocapitalize: "none", oninput: () => (draft.activity = name.value) });
  const now = () => Number(view.now().toFixed(2));

  // Each step but the last has an end of its own.
  const cuts = () => draft.steps.slice(0, -1).map(({ ended }) => ended);
  const changed = () => (line.mark(draft.cycles, cuts()), fill(refusal));

  function seconds(label, value, set, remove) {
    const oninput = () => (set(input.value === "" ? null : input.valueAsNumber), input.value && view.seek(input.valueAsNumber), changed());
    const input = h("input", { type: "number", required: true, min: 0, step: "any", inputmode: "decimal", value: value ?? "", oninput });
    const here = h("button", { "aria-label": `${label} here`, onclick: () => ((input.value = now()), oninput()) }, "Here");
    return h("div.row.mark", {}, h("label.field", {}, h("span", {}, label), h("span.unit", { "data-unit": "s" }, input)), here, remove);
  }

  function cycleRow(cycle, at) {
    const which = at ? `Cycle ${at + 1}` : "The cycle";
    const remove = at > 0 && iconButton("remove", `Remove cycle ${at + 1}`, () => (draft.cycles.splice(at, 1), draw()));
    return h("div.row", {}, seconds(`${which} begins`, cycle[0], (t) => (cycle[0] = t)), seconds(`${which} ends`, cycle[1], (t) => (cycle[1] = t), remove));
  }

  function stepRow(step, at) {
    const input = h("input", { required: true, maxlength: 64, value: step.name, autocapitalize: "none", oninput: () => (step.name = input.value) });
    const isLast = at === draft.steps.length - 1;
    const join = () => (draft.steps.splice(at + 1, 1).forEach(({ ended }) => (step.ended = ended)), draft.steps.length > 1 || (draft.steps = []), draw());
    const end = isLast ? h("p.hint.mark", {}, "It ends with the cycle.") : seconds(`Step ${at + 1} ends`, step.ended, (t) => (step.ended = t), iconButton("remove", `Join step ${at + 1} and the next`, join));
    return h("div.row", {}, h("label.field.grow", {}, h("span", {}, `Step ${at + 1}`), input), end);
  }

  function cutAt(times) {
    const [began, ended] = draft.cycles[0];
    if (!times.length) throw new Error("No steps stand out in that cycle. Cut it by hand, or leave it whole.");
    if (!times.every((t) => began < t && t < ended && !cuts().includes(t))) throw new Error("Move to a new point within the cycle, and cut there.");
    const ends = [...cuts(), ...times].sort((a, b) => a - b);
    const old = new Map(draft.steps.map((step, at) => [at ? draft.steps[at - 1].ended : began, step.name]));
    const typed = (t) => (/^step \d+$/.test(old.get(t) ?? "step 0") ? null : old.get(t));
    draft.steps = [began, ...ends].map((t, at) => ({ name: typed(t) ?? `step ${at + 1}`, ended: ends[at] ?? null }));
    draw();
  }

  const refusing = (work) => acting(async () => {
    fill(refusal);
    try {
      if (draft.cycles.flat().includes(null)) throw new Error("First mark where the cycle begins and ends.");
      await work();
    } catch (error) {
      fill(refusal, h("p.note.bad", {}, sentence(error.message)));
    }
  });
  const suggest = refusing(async () => {
    const { cuts } = await post("show/cuts", { id: draft.id, cycle: draft.cycles[0] });
    if (cuts.length && draft.steps.length && !confirm("Replace your steps with the suggested ones?")) return;
    if (cuts.length) draft.steps = [];
    cutAt(cuts);
  });
  const submit = refusing(() => {
    const steps = draft.steps.map(({ name, ended }) => [name, ended ?? draft.cycles[0][1]]);
    return ask("show/try", { id: draft.id, activity: draft.activity, cycles: draft.cycles, steps });
  });

  function draw() {
    const another = draft.cycles.length < schema.most_shown && h("button.quiet", { onclick: () => (draft.cycles.push([null, null]), draw()) }, icon("add"), "Mark a later cycle too");
    const cut = draft.steps.length < schema.most_steps && h("button", { onclick: refusing(() => cutAt([now()])) }, "Cut here");
    fill(
      fields,
      draft.cycles.map(cycleRow),
      h("div.row", {}, another),
      h("h3", {}, "Its steps, if you want them timed"),
      draft.steps.map(stepRow),
      h("div.row", {}, h("button", { onclick: suggest }, "Suggest steps"), cut),
      h("label.field", {}, h("span", {}, "Name of the work"), name),
      refusal,
      h("div.row", {}, h("button.primary", { type: "submit" }, "Try it"), h("button", { onclick: close }, "Close")),
    );
    changed();
  }
  draw();

  function follow({ phase, outcome }) {
    const cycles = ["asking", "done"].includes(phase) ? (outcome?.found ?? []) : [];
    fields.disabled = isBusy({ phase });
    line.count(cycles);
    fill(found, cycles.map(({ began_s, ended_s, remark }) => h("li", {}, h("button.quiet", { onclick: () => view.seek(began_s) }, `${began_s.toFixed(1)} to ${ended_s.toFixed(1)} s`), remark && h("span.hint", {}, remark))));
  }
  const hint = "Drag along the motion to where one good cycle begins, press Here, and do the same for its end.";
  const node = h("form.card.showing", { onsubmit: submit }, h("h2", {}, `Mark a cycle in “${zoneName(recording.zone)}”`), h("p.hint", {}, hint), view.node, line.node, found, fields);
  return { id: recording.id, node, follow };
}
