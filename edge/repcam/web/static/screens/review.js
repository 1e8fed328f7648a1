import { get, onState, query, repeat, state } from "../device.js";
import { acting, busy, dialog, empty, failure, fill, h, onChange, segments, setText } from "../dom.js";
import { player, thumbnail } from "../parts/motion.js";
import { ask, progress } from "../parts/progress.js";
import { activityName, clock, duration, plural, zoneName } from "../words.js";

const EVERY_MS = 3000;
const PAGE = 30;

export function review({ root, signal }) {
  const [list, rest] = [h("ul.episodes"), h("div", {}, busy("Loading…"))];
  const rows = new Map();
  let [show, most] = ["all", PAGE];
  const filter = segments("Show", { all: "All", bouts: "Started", misses: "Did not start", odd: "Odd" }, show, (chosen) => ((show = chosen), (most = PAGE), load()));
  const more = h("button", { onclick: acting(() => ((most += PAGE), load())) }, "Show more");
  const nothing = empty("Nothing to review yet", "Each bout, near miss and odd cycle appears here, with a replay of its motion. No picture is kept.");
  fill(root, h("div.stack", {}, filter, progress(signal), list, rest));

  // Rows are kept from one load to the next, so that the focus stays where it is.
  async function load() {
    const asked = query("episodes", { show, most });
    const { episodes, total } = await get(asked);
    if (asked !== query("episodes", { show, most })) return;
    for (const [id, row] of rows) if (!episodes.some((episode) => episode.id === id)) rows.delete(id), row.node.remove();
    episodes.forEach((episode, index) => {
      if (!rows.has(episode.id)) rows.set(episode.id, episodeRow(episode));
      const row = rows.get(episode.id);
      row.show(episode);
      if (list.children[index] !== row.node) list.insertBefore(row.node, list.children[index] ?? null);
    });
    const last = total > episodes.length ? more : total ? null : nothing;
    if (rest.firstChild !== last) fill(rest, last);
  }
  const reload = onChange(() => load().catch(() => {}));
  onState(signal, ({ zones }) => reload(zones.map(({ bundle }) => bundle)));
  repeat(signal, EVERY_MS, () => load().catch((error) => rows.size || fill(rest, failure(error))));
}

function title({ kind, activity }) {
  if (kind === "odd") return activity === "repeating" ? "Odd cycle" : `Odd cycle of ${activityName(activity)}`;
  if (kind !== "bout") return kind === "miss" ? "Near miss" : "No rhythm";
  return activity === "repeating" ? "Repeating" : activityName(activity);
}

const facts = ({ zone, cycles, duration_s }) => [zoneName(zone), cycles && plural(cycles, "cycle"), duration(duration_s)].filter(Boolean).join(" · ");

function badge({ kind, running, taught_as, still_starts }) {
  if (kind === "odd") return ["warn", "Counted"];
  if (still_starts) return ["warn", "Would still start"];
  if (taught_as) return ["taught", taught_as === "_ignore" ? "Now turned away" : `Taught as ${taught_as}`];
  if (kind === "bout") return ["good", running ? "Running" : "Started"];
  return [kind === "miss" ? "warn" : "idle", "Did not start"];
}

function episodeRow(episode) {
  const [picture, details, pill] = [h("span", {}, thumbnail(episode.thumbnail)), h("span.hint"), h("span.pill")];
  const text = h("span.grow", {}, h("span.row", {}, h("b", {}, title(episode)), pill), details, h(episode.kind === "odd" ? "span.hint" : "span.hint.why", {}, episode.why));
  const node = h("li", {}, h("button.episode", { onclick: () => open(episode) }, picture, text, h("time.hint", {}, clock(episode.ago_s))));
  function show(latest) {
    if (latest.thumbnail && !episode.thumbnail) fill(picture, thumbnail(latest.thumbnail));
    episode = latest;
    const [tone, word] = badge(episode);
    pill.className = `pill ${tone}`;
    setText(pill, word);
    setText(details, facts(episode));
  }
  return { node, show };
}

function open(episode) {
  const replay = episode.thumbnail ? player({ id: episode.id }) : h("p.note.warn", {}, "Its replay is ready after a few more cycles.");
  const titled = (text, node) => h("figure", {}, h("figcaption", {}, text), node);
  const shown = episode.has_usual ? h("div.pair", {}, titled("This cycle", replay), titled("A usual one", player({ usual: episode.id }))) : replay;
  const correct = (activity) => ask("teach/correct", { episode: episode.id, activity }).then(() => node.close());
  const node = dialog(title(episode), h("p.hint", {}, `${clock(episode.ago_s)} · ${facts(episode)}`), shown, h("p", {}, episode.why), episode.teachable && corrections(episode, correct));
}

function corrections({ zone, activity, kind }, correct) {
  const known = state.zones.find(({ name }) => name === zone).takes.map(([name]) => name).filter((name) => name !== "_ignore");
  const button = (text, name) => h("button", { onclick: acting(() => correct(name)) }, text);
  const input = h("input", { required: true, maxlength: 64, autocapitalize: "none" });
  return h(
    "div.stack.corrections",
    {},
    known.length > 0 && h("div.row", {}, (kind === "bout" || known.includes(activity)) && button(known.includes(activity) ? `That was not ${activity}` : "That was none of these", null), known.filter((name) => name !== activity).map((name) => button(`That was ${name}`, name))),
    h("form.row", { onsubmit: acting(() => correct(input.value)) }, h("label.field", {}, h("span", {}, known.length ? "Or teach it as a new activity" : "Teach it as an activity"), input), h("button", { type: "submit" }, "Teach")),
  );
}
