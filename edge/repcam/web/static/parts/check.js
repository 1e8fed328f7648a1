// The user taps once for each cycle that she sees, and gets repcam's count beside hers.

import { post, schema } from "../device.js";
import { busy, dialog, failure, fill, h, setText } from "../dom.js";
import { duration, number, plural, zoneName } from "../words.js";

const now = () => performance.now() / 1000;

export const checkWords = ({ tapped, counted, missed, extra }) =>
  `repcam counted ${number(counted)} where you saw ${number(tapped)}: ${number(missed)} missed, ${number(extra)} extra.`;

export function check(zone) {
  const body = h("div.stack.check");
  const node = dialog(`Check ${zoneName(zone)}`, body);
  tapping(zone, body, node);
}

function tapping(zone, body, node) {
  const [taps, tally] = [[], h("span", {}, "0")];
  const finish = h("button.primary", { disabled: true, onclick: () => judge(zone, body, node, taps) }, "Finish");
  const show = () => {
    setText(tally, number(taps.length));
    finish.disabled = taps.length < schema.least_taps;
  };
  const tap = () => {
    taps.push(now());
    show();
    if (taps.length >= schema.most_taps || now() - taps[0] > schema.longest_check_s) finish.click();
  };
  const pad = h("button.pad", { "aria-label": "Tap for a cycle", onclick: tap }, tally, h("small", {}, "Tap"));
  fill(
    body,
    h("p.hint", {}, "Watch the work itself, and tap once for each cycle, always at the same point of it. A minute or two will do."),
    pad,
    h("div.row", {}, h("button", { onclick: () => (taps.pop(), show()) }, "Take one back"), finish),
  );
  pad.focus();
}

async function judge(zone, body, node, taps) {
  fill(body, busy("Waiting for the last cycle…"));
  // A cycle is counted only after it has ended.
  const waitSeconds = Math.min((taps.at(-1) - taps[0]) / (taps.length - 1) + 1.5, 60) - (now() - taps.at(-1));
  await new Promise((resume) => setTimeout(resume, 1000 * waitSeconds));
  try {
    const result = await post("check", { zone, taps: taps.map((then) => now() - then) });
    const again = h("button", { onclick: () => tapping(zone, body, node) }, "Check again");
    fill(body, verdict(result), h("div.row", {}, again, h("button.primary", { onclick: () => node.close() }, "Done")));
  } catch (error) {
    fill(body, failure(error, () => (error.status ? tapping(zone, body, node) : judge(zone, body, node, taps))));
  }
}

function verdict({ check, matched, missed, extra }) {
  const mark = (kind) => (t) => {
    const tick = h(`i.${kind}`, { title: `${kind} at ${duration(t)}` });
    tick.style.left = `${100 * Math.min(Math.max(t / check.duration_s, 0), 1)}%`;
    return tick;
  };
  const figure = (label, value) => h("div", {}, h("dt", {}, label), h("dd.large", {}, number(value)));
  const agree = !missed.length && !extra.length;
  return [
    h("dl.figures", {}, figure("You", check.tapped), figure("repcam", check.counted)),
    h(`p.note.${agree ? "good" : "warn"}`, { role: "status" }, agree ? `All ${plural(check.tapped, "cycle")} agree.` : checkWords(check)),
    h("div.ticks", { role: "img", "aria-label": "When each cycle was missed or extra" }, matched.map(mark("matched")), missed.map(mark("missed")), extra.map(mark("extra"))),
    h("p.hint", {}, `${duration(check.duration_s)} from left to right. Red marks above are missed, and amber marks below are extra.`),
  ];
}
