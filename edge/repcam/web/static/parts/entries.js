// The dialogs in which an operator starts a job, gives a reason, and enters scrap or a correction.

import { post } from "../device.js";
import { acting, dialog, failure, fill, h, toast } from "../dom.js";
import { moment, number } from "../words.js";

// randomUUID needs https.
const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join("");
const field = (label, control) => h("label.field", {}, h("span", {}, label), control);
// In the device's time, which the browser's need not be.
const timeInput = (stamp) => h("input", { type: "datetime-local", step: 1, value: stamp.slice(0, 19), "data-stamp": stamp });
const partsInput = (value) => h("input", { inputmode: "numeric", autocomplete: "off", value, onfocus: ({ target }) => target.select() });

function timeOf(input) {
  if (!input.value) throw new Error("Give a day and a time.");
  const [typed, { stamp }] = [input.value.padEnd(19, ":00").slice(0, 19), input.dataset];
  if (stamp.startsWith(typed)) return stamp;
  // The offset tells apart the two hours of one name at the end of summer time.
  return typed + (stamp.startsWith(typed.slice(0, 13)) ? stamp.slice(-6) : "");
}

function partsOf(input) {
  const text = input.value.trim();
  if (!/^\d{1,6}$/.test(text) || !Number(text)) throw new Error("Give the parts as a whole number of up to six digits, such as 3.");
  return Number(text);
}

// `draw(button)` gives the content. A dialog has one id, so a second tap after a lost answer counts once.
function ask({ zone, refresh }, title, draw) {
  const [id, problem] = [newId(), h("div")];
  const button = (label, kind, entry, done, selector = "button") => {
    const onclick = acting(async () => {
      try {
        await post(`shop/${kind}`, { id, zone, ...entry() });
      } catch (error) {
        fill(problem, failure(error.status === 409 && /the id/.test(error.message) ? { message: "Your first try did arrive. Close this, and look at the list." } : error));
        return problem.scrollIntoView({ block: "nearest" });
      }
      node.close();
      toast(done);
      await refresh();
    });
    return h(selector, { onclick }, label);
  };
  const node = dialog(title, h("div.stack.choices.large", {}, problem, draw(button)));
}

export function startJob(desk, sheet) {
  ask(desk, "Start a job", (button) => {
    const jobs = sheet.jobs.map((job) => button(job, "jobs", () => ({ job }), "The job has started."));
    const oninput = ({ target }) => jobs.forEach((one) => (one.hidden = !one.textContent.toLowerCase().includes(target.value.trim().toLowerCase())));
    return [
      jobs.length > 8 && field("Find", h("input", { type: "search", oninput })),
      jobs.length ? jobs : h("p", {}, "There are no jobs yet. The owner adds them under Outputs."),
      sheet.job && button("End this job, and start none", "jobs", () => ({ job: null }), "The job has ended.", "button.quiet"),
    ];
  });
}

export function correctStart(desk, start) {
  const time = timeInput(start.at);
  const entry = () => ({ job: start.name, at: timeOf(time), replaces: start.id });
  ask(desk, start.name ?? "No job", (button) => [field("It began at", time), button("Save", "jobs", entry, "Saved.", "button.primary")]);
}

export const confirmJob = ({ zone, refresh }, question) => {
  const id = newId();
  return acting(async () => (await post("shop/jobs", { id, zone, ...question }), await refresh()));
};

export function giveReason(desk, sheet, stoppage) {
  const [time, split] = [timeInput(stoppage.ongoing ? sheet.now : stoppage.at), h("input", { type: "checkbox" })];
  const from = field("This reason holds from", time);
  from.hidden = true;
  split.onchange = () => (from.hidden = !split.checked);
  const entry = (reason) => () => ({ reason, split: split.checked, at: split.checked ? timeOf(time) : stoppage.at });
  ask(desk, `Why did it stand from ${moment(stoppage.began, sheet.now)}?`, (button) => [
    h("label.toggle", {}, split, "Split it: only for its later part"),
    from,
    h("div.two", {}, sheet.reasons.map(({ name, planned }) => button([name, planned && h("small", {}, "planned")], "reasons", entry(name), "The reason is saved."))),
    stoppage.reason && button("Take the reason away", "reasons", entry(null), "The reason is taken away.", "button.quiet"),
  ]);
}

// Returns the field, and what gives the entry's time.
function madeIn(sheet) {
  const select = h("select", {}, h("option", { value: "" }, "The present work"), sheet.earlier.map(({ name, at, ended, is_usual }) => h("option", { value: at, selected: is_usual }, `${name}, until ${moment(ended, sheet.now)}`)));
  return [sheet.earlier.length > 0 && field("Made in", select), () => (select.value ? { at: select.value } : {})];
}

export function enterScrap(desk, sheet) {
  const [parts, [when, at]] = [partsInput(1), madeIn(sheet)];
  const step = (by, label) => h("button", { "aria-label": label, onclick: () => (parts.value = Math.max((parseInt(parts.value) || 0) + by, 1)) }, by > 0 ? "+" : "−");
  ask(desk, "Scrap", (button) => [
    h("div.row.stepper", {}, step(-1, "One fewer"), field("Parts", parts), step(1, "One more")),
    when,
    h("div.two", {}, sheet.scrap_reasons.map((reason) => button(reason, "scrap", () => ({ parts: partsOf(parts), reason, ...at() }), "The scrap is saved."))),
  ]);
}

export function correctCount(desk, sheet) {
  const [parts, note, [when, at]] = [partsInput(""), h("input", { maxlength: 200, autocomplete: "off" }), madeIn(sheet)];
  const entry = (sign) => () => {
    if (!note.value.trim()) throw new Error("Say in the note why the count is wrong.");
    return { parts: sign * partsOf(parts), note: note.value, ...at() };
  };
  ask(desk, "Correct the count", (button) => [
    h("p.hint", {}, "The camera's count is kept, and reports show both."),
    field("Parts", parts),
    field("Note", note),
    when,
    h("div.two", {}, button("Add them", "corrections", entry(1), "The correction is saved."), button("Take them off", "corrections", entry(-1), "The correction is saved.")),
  ]);
}

export function entryWords({ kind, name, parts, note }) {
  if (kind === "job") return name ? `Job ${name}` : "No job";
  return kind === "scrap" ? `${number(parts)} scrap: ${name}` : `Count ${parts > 0 ? "+" : "−"}${number(Math.abs(parts))}: ${note}`;
}
