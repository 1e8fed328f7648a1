// One zone's job, figures and stoppages, with buttons for a gloved hand.

import { onState, post, promptly, query, repeat, state } from "../device.js";
import { acting, busy, card, empty, failure, fill, h, iconButton, onChange, setText } from "../dom.js";
import { confirmJob, correctCount, correctStart, enterScrap, entryWords, giveReason, startJob } from "../parts/entries.js";
import { againstTarget, duration, moment, number, percent, zoneName, zoneStatus } from "../words.js";

const EVERY_MS = 3000;
const CHOSEN = "repcam-zone"; // a tablet at a machine keeps its zone
const FEW = 5;

export const chooseZone = (name) => localStorage.setItem(CHOSEN, name);

export function operator(screen) {
  let controller = null;
  const choose = (name) => (chooseZone(name), show());
  function show() {
    controller?.abort();
    controller = new AbortController();
    const names = state.zones.map(({ name }) => name);
    const name = names.length === 1 ? names[0] : names.find((one) => one === localStorage.getItem(CHOSEN));
    if (!state.has_shop) fill(screen.root, empty("Jobs are turned off", "The owner turns them on under Outputs."));
    else if (name) fill(screen.root, station(name, controller.signal, names.length > 1 && (() => choose(""))));
    else fill(screen.root, card("Which machine is this screen for?", null, h("div.two.large", {}, names.map((one) => h("button", { onclick: () => choose(one) }, zoneName(one))))));
  }
  const lay = onChange(show);
  onState(screen.signal, ({ zones, has_shop }) => lay([has_shop, zones.map(({ name }) => name)]));
  screen.signal.addEventListener("abort", () => controller.abort());
}

function station(zone, signal, leave) {
  const [question, job, stoppages, entries, trouble] = [h("div"), h("div"), h("div", {}, busy("Loading…")), h("div"), h("div")];
  const desk = { zone, refresh };
  let [sheet, asked, isAllShown] = [null, 0, false];

  const drawQuestion = onChange((one) => {
    const deny = acting(async () => (await post("shop/same-job", { zone }), await refresh()));
    const text = one && `This looks like the work of ${one.job}, since ${moment(one.at, sheet.now)}. Has the job changed?`;
    fill(question, one && h("div.note.warn.large", { role: "alert" }, h("p", {}, text), h("button.primary", { onclick: confirmJob(desk, one) }, "Yes"), h("button", { onclick: deny }, "No")));
  });
  const drawJob = onChange((one) => {
    const since = one && h("button.quiet", { onclick: () => correctStart(desk, one) }, `since ${moment(one.at, sheet.now)} · Correct`);
    fill(job, h("div.row", {}, h("b.job", {}, one?.name ?? "No job"), since));
  });
  // A row that is drawn anew under a finger loses its tap, so only the lengths change in place.
  const drawStoppages = onChange(() => {
    const row = (one, place) =>
      h(
        "li",
        {},
        h(`button.stoppage${one.waiting ? ".waiting" : ""}`, { onclick: () => giveReason(desk, sheet, sheet.stoppages[place]) }, h("span.grow", {}, `${moment(one.began, sheet.now)} · `, h("span", { "data-place": place })), h("b", {}, one.reason ?? (one.waiting ? "Give a reason" : "Changeover"))),
      );
    const rows = sheet.stoppages.map(row).filter((_, place) => isAllShown || place < FEW);
    const hidden = sheet.stoppages.slice(rows.length);
    const more = hidden.length > 0 && h("button.quiet", { onclick: () => ((isAllShown = true), draw()) }, `Show ${hidden.length} more, of which ${hidden.filter((one) => one.waiting).length} wait`);
    const hint = sheet.asks_reasons ? !rows.length && "None waits for a reason." : "None asks for a reason, as this zone has no “Stopped after”.";
    fill(stoppages, card("Stoppages", hint || null, h("ul.stack.choices.large", {}, rows), more));
  });
  const drawEntries = onChange((list) => {
    const withdraw = (one) => acting(async () => confirm(`Take back “${entryWords(one)}”?`) && (await post("shop/withdrawals", { id: one.id }), await refresh()));
    const row = (one) =>
      h("li.row", {}, h("span.grow", {}, entryWords(one)), h("span.hint", {}, moment(one.at, sheet.now)), one.kind === "job" && iconButton("edit", `Correct the start of ${entryWords(one)}`, () => correctStart(desk, one)), iconButton("undo", `Take back ${entryWords(one)}`, withdraw(one)));
    fill(entries, list.length > 0 && card("Last entries", null, h("ul.items", {}, list.map(row))));
  });

  function draw() {
    drawQuestion(sheet.question);
    drawJob(sheet.job);
    drawStoppages([isAllShown, sheet.asks_reasons, sheet.stoppages.map(({ began, reason, waiting }) => [began, reason, waiting])]);
    for (const node of stoppages.querySelectorAll("[data-place]")) {
      const { duration_s, ongoing } = sheet.stoppages[node.dataset.place];
      setText(node, duration(duration_s) + (ongoing ? " so far" : ""));
    }
    drawEntries(sheet.entries);
  }

  async function refresh() {
    const own = ++asked;
    try {
      const answer = await (await promptly(query("shop/sheet", { zone }))).json();
      if (own !== asked) return;
      sheet = answer;
      fill(trouble);
      draw();
    } catch (error) {
      fill(trouble, error.status && failure(error));
    }
  }

  const action = (label, open, selector = "button") => h(selector, { onclick: () => sheet && open(desk, sheet) }, label);
  const [header, progress, figures] = shiftFigures(zone, signal, leave);
  const actions = h("div.actions.large", {}, action("Start a job", startJob, "button.primary"), action("Scrap", enterScrap), action("Correct the count", correctCount));
  repeat(signal, EVERY_MS, refresh);
  return h("div.stack", {}, trouble, question, h("div.halves", {}, h("div.stack", {}, h("section.card.zone", {}, header, job, progress, figures), actions), h("div.stack", {}, stoppages, entries)));
}

function shiftFigures(name, signal, leave) {
  const [status, made, bar, caption] = [h("span.pill"), h("span"), h("progress"), h("p.hint")];
  const values = Object.fromEntries(["Good parts", "Against target", "OEE", "Scrap"].map((label) => [label, h("dd")]));
  onState(signal, ({ zones, health }) => {
    const zone = zones.find((one) => one.name === name);
    if (!zone) return;
    const [shop, [tone, text]] = [zone.shop, zoneStatus(zone, health)];
    status.className = `pill ${tone}`;
    setText(status, text);
    setText(made, shop?.job ? `${number(shop.job_parts)}${shop.quantity ? ` of ${number(shop.quantity)}` : ""} good parts in this job` : "");
    Object.assign(bar, { hidden: !shop?.quantity, max: shop?.quantity ?? 1, value: shop?.job_parts ?? 0 });
    const texts = shop ? [number(shop.good_parts), againstTarget(shop), percent(shop.oee), number(shop.scrap)] : [];
    Object.values(values).forEach((node, place) => setText(node, texts[place] ?? "–"));
    setText(caption, shop ? `${shop.shift ? `Shift ${shop.shift}` : "Today"}. ${shop.blind_s ? `The OEE leaves out ${duration(shop.blind_s)} in which the camera could not see.` : ""}` : "");
  });
  const header = h("header", {}, h("h2", {}, zoneName(name)), status, leave && iconButton("zones", "Choose another machine", leave));
  const figures = h("dl.shift", {}, Object.entries(values).map(([label, node]) => h("div", {}, h("dt", {}, label), node)));
  return [header, h("div.made", {}, made, bar), [figures, caption]];
}
