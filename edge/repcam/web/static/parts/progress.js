// How the teaching that is under way is getting on, and its verdict.

import { onState, post, refreshState, schema, state } from "../device.js";
import { acting, busy, fill, h, iconButton, onChange, setText } from "../dom.js";
import { sentence, zoneName } from "../words.js";

const TONES = { good: "good", fair: "warn", poor: "bad", unproven: "good" };

export const isBusy = ({ phase }) => ["recording", "filming", "training", "asking"].includes(phase);

// An outcome is shown only to those who asked for the work or saw it, and not to each later visitor.
let watched = null;

export async function ask(path, body) {
  await post(path, body);
  await refreshState();
  watched = state.teaching.number;
  document.querySelector(".progress")?.scrollIntoView({ block: "nearest" });
}

export function progress(signal) {
  const node = h("div.progress", { role: "status" });
  const [count, dots] = [h("b"), Array.from({ length: schema.take_cycles }, () => h("i"))];
  const stop = (discard) => acting(() => ask("teach/stop", { discard }));
  const cancel = () => h("button", { onclick: stop(true) }, "Cancel");
  const dismiss = () => iconButton("close", "Dismiss", () => ((watched = null), fill(node)));

  function content({ phase, number, label, zone, text, outcome }) {
    if (phase === "recording") {
      return h(
        "section.card.recording",
        {},
        h("h2", {}, h("span.lamp"), `${label}: recording`),
        h("p.hint", {}, `Work in “${zoneName(zone)}” as you always do. It stops by itself.`),
        h("p.tally", {}, count, ` of ${schema.take_cycles} cycles`),
        h("div.dots", {}, dots),
        h("div.row", {}, h("button", { onclick: stop(false) }, "Stop now"), cancel()),
      );
    }
    if (phase === "filming") {
      return h(
        "section.card.recording",
        {},
        h("h2", {}, h("span.lamp"), label),
        h("p.hint", {}, `Work in “${zoneName(zone)}” for three cycles or more, and then press Stop.`),
        h("p.tally", {}, count, " s"),
        h("div.row", {}, h("button.primary", { onclick: stop(false) }, "Stop"), cancel()),
      );
    }
    if (phase === "asking") {
      const { effects, harms } = outcome;
      const agree = h(harms.length ? "button" : "button.primary", { onclick: acting(() => ask("teach/agree", { number })) }, harms.length ? "Do it anyway" : "Do it");
      const lines = [...effects, ...harms].map((line) => h("p", {}, line));
      return h(`section.note.${harms.length ? "warn" : "idle"}`, {}, h("div.grow", {}, h("h2", {}, `${label}?`), lines, h("p", {}, "Nothing has changed yet."), h("div.row.answers", {}, agree, cancel())));
    }
    if (isBusy({ phase })) return h("section.card", {}, h("h2", {}, label), h("div.row", {}, busy("Trying it on the device. Counting goes on."), cancel()));
    if (number !== watched || phase === "none") return null;
    const [tone, title, lines] =
      phase === "failed"
        ? ["bad", "Nothing was changed", [sentence(text)]]
        : [outcome?.harms.length ? "warn" : TONES[outcome?.grade || "good"], text || `${label}: done`, outcome ? [...outcome.harms, outcome.headline, ...outcome.notes].filter(Boolean) : []];
    return h(`section.note.${tone}`, {}, h("div.grow", {}, h("h2", {}, title), lines.map((line) => h("p", {}, line))), dismiss());
  }

  const draw = onChange((teaching) => {
    fill(node, content(teaching));
    if (teaching.phase === "asking") node.scrollIntoView({ block: "nearest" });
  });
  onState(signal, ({ teaching: { cycles, seconds, ...teaching } }) => {
    if (isBusy(teaching)) watched = teaching.number;
    draw({ ...teaching, shown: watched === teaching.number });
    setText(count, teaching.phase === "filming" ? seconds : Math.min(cycles, schema.take_cycles));
    dots.forEach((dot, index) => dot.classList.toggle("filled", index < cycles));
  });
  return node;
}
