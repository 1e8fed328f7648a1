// The bouts that a zone has seen, in groups for the user to look through, split and name.

import { get, post, query, state } from "../device.js";
import { acting, card, dialog, fill, h, toast } from "../dom.js";
import { clock, cycleTime, plural } from "../words.js";
import { mayDrop } from "./form.js";
import { player } from "./motion.js";
import { ask } from "./progress.js";

const AT_ONCE = 8;

// Returns its node, and `follow(zone)`, for when the zone or its takes have changed.
export function groupsCard(screen) {
  const list = h("div");
  let [zone, view, groups, shown, sent] = [null, null, null, AT_ONCE, null];

  async function find() {
    if (!mayDrop(screen)) return;
    [groups, shown] = [(await get(query("groups", { zone }))).groups.map((bouts) => ({ bouts, name: "" })), AT_ONCE];
    draw();
  }

  const teach = acting(async () => {
    const named = groups.filter(({ name }) => name.trim());
    if (!named.length) return toast("Name at least one group.", "warn");
    sent = { named, number: state.teaching.number + 1 };
    await ask("teach/label", { zone, groups: named.map(({ bouts, name }) => ({ activity: name, bouts: bouts.map(({ id }) => id) })) });
  });

  // Her names and splits outlast any other teaching.
  function follow({ takes, ...now }) {
    if (view !== JSON.stringify(now)) [zone, view, groups] = [now.name, JSON.stringify(now), null];
    const left = groups?.filter((group) => !(sent?.number === state.teaching.number && sent.named.includes(group)));
    groups = left?.length ? left : null;
    draw();
  }

  function part(group, ids) {
    const leaving = group.bouts.filter(({ id }) => ids.includes(id));
    if (!leaving.length || leaving.length === group.bouts.length) throw new Error("Tick those that differ from the rest.");
    group.bouts = group.bouts.filter((bout) => !leaving.includes(bout));
    groups.splice(groups.indexOf(group) + 1, 0, { bouts: leaving, name: "" });
    shown += 1;
    draw();
  }

  function look(group, title) {
    const ids = group.bouts.map(({ id }) => id);
    const boxes = ids.map(() => h("input", { type: "checkbox" }));
    const bouts = group.bouts.map(({ id, ago_s, cycle_s }, at) => h("li", {}, player({ id }), h("label.toggle", {}, boxes[at], `${clock(ago_s)} · ${cycleTime(cycle_s)}`)));
    const splitting = (text, leaving) => h("button", { onclick: acting(async () => (part(group, await leaving()), node.close())) }, text);
    const buttons = [
      splitting("Split it in two", async () => (await post("groups/split", { bouts: ids })).halves[1]),
      splitting("Move the ticked ones out", () => ids.filter((_, at) => boxes[at].checked)),
    ];
    const node = dialog(title, h("p.hint", {}, "If these are not all the same work, let repcam split them, or tick those that differ."), h("div.row", {}, buttons), h("ul.groups", {}, bouts));
  }

  function entry(group, index) {
    const title = `Group ${index + 1}: ${plural(group.bouts.length, "bout")}`;
    const oninput = ({ target }) => ((group.name = target.value), noteUnsaved());
    const input = h("input", { maxlength: 64, placeholder: "leave it out", autocapitalize: "none", value: group.name, oninput });
    const all = group.bouts.length > 1 && h("button.quiet", { onclick: () => look(group, title) }, "See all, or split");
    return h("li", {}, player({ id: group.bouts[0].id }), h("label.field", {}, h("span", {}, title), input), all);
  }

  const noteUnsaved = () => (screen.unsaved = Boolean(groups?.some(({ name }) => name.trim())));

  function draw() {
    noteUnsaved();
    if (!groups?.length) return fill(list, groups && h("p.note.warn", {}, "No rhythm that is not yet taught has been seen in this zone."));
    const more = groups.length > shown && h("button", { onclick: () => ((shown += AT_ONCE), draw()) }, `Show ${groups.length - shown} more`);
    fill(list, h("form.stack", { onsubmit: teach }, h("ul.groups", {}, groups.slice(0, shown).map(entry)), more, h("button.primary", { type: "submit" }, "Teach the named groups")));
  }

  const hint = "Work as usual. repcam keeps some bouts of each kind for a day and sorts them into groups, and you name those.";
  return {
    node: card("From what it has seen", hint, list, h("div.row", {}, h("button", { onclick: acting(find) }, "Find groups"))),
    follow,
  };
}
