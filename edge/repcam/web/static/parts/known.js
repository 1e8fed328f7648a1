// What a zone has been taught: its activities, and the takes of each.

import { get, query, schema } from "../device.js";
import { acting, card, dialog, h, iconButton } from "../dom.js";
import { activityName, plural } from "../words.js";
import { player } from "./motion.js";
import { ask } from "./progress.js";

const IGNORE = "_ignore";

export function knownCard({ name: zone, takes, only_counts }, record) {
  if (!takes.length && only_counts) return null;
  if (!takes.length) return card("Nothing taught yet", "Until then, any rhythm in this zone counts. Afterwards, only what was taught does.");
  const rows = takes.map(([activity, count]) => {
    const isWork = activity !== IGNORE;
    const isLast = isWork && takes.every(([other]) => other === activity || other === IGNORE);
    const question = `Forget “${activityName(activity)}” and its ${plural(count, "take")}?${isLast ? " Any rhythm in this zone will then count, and can switch a pin." : ""}`;
    const forget = acting(async () => confirm(question) && ask("teach/forget", { zone, activity }));
    const advice = isWork && count < schema.enough_takes ? `; ${schema.enough_takes} are better` : "";
    return h(
      "li.row",
      {},
      h("div.grow", {}, h("b", {}, activityName(activity)), h("p.hint", {}, plural(count, "take") + advice)),
      h(
        "div.row",
        {},
        isWork && !only_counts && h("button", { onclick: acting(() => record(activity)), "aria-label": `Add a take of ${activity}` }, "Add a take"),
        iconButton("edit", `Edit ${activityName(activity)}`, acting(() => edit(zone, activity, question))),
        iconButton("remove", `Forget ${activityName(activity)}`, forget),
      ),
    );
  });
  return card("It knows", null, h("ul.items", {}, rows));
}

// To remove an activity's only take is to forget it, so that asks `lastQuestion`.
async function edit(zone, activity, lastQuestion) {
  const takes = (await get(query("takes", { zone }))).takes.filter((take) => take.activity === activity);
  const change = async (path, body) => (await ask(path, { zone, ...body }), node.close());
  const input = h("input", { required: true, maxlength: 64, autocapitalize: "none", value: activity });
  const renaming = [
    h("form.row.choices", { onsubmit: acting(() => change("teach/rename", { activity, name: input.value })) }, h("label.field", {}, h("span", {}, "Name"), input), h("button", { type: "submit" }, "Rename")),
    h("p.hint", {}, "Pins follow the new name. What was counted so far stays under the old one, and MQTT and Modbus see a new activity."),
  ];
  const items = takes.map(({ name, label }) => {
    const remove = acting(async () => confirm(takes.length > 1 ? `Remove the take ${label}?` : lastQuestion) && change("teach/remove", { take: name }));
    const replay = h("button.quiet", { onclick: () => (replay.closest("li").append(player({ zone, take: name })), replay.remove()) }, "Replay");
    return h("li", {}, h("div.row", {}, h("span.grow", {}, label), replay, iconButton("remove", `Remove the take ${label}`, remove)));
  });
  const node = dialog(activityName(activity), activity !== IGNORE && renaming, h("ul.items.choices", {}, items));
}
