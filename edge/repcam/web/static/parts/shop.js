// The owner's lists of jobs and reasons.

import { card, h, icon, iconButton } from "../dom.js";
import { addButton, items } from "./cards.js";
import { described, fieldsOf } from "./fields.js";
import { mesToken, operatorLogin } from "./logins.js";

const TITLE = "Jobs, reasons and scrap";
const opened = new Set(); // through the card's redrawing

export function shop(form, again) {
  const { shop } = form.draft;
  if (!shop) return card(TITLE, "Operators start jobs, give reasons and enter scrap. Reports then give the OEE.", addButton("Turn on jobs", () => ((form.draft.shop = {}), again())));
  // The usual reasons go into the draft only once one of them is changed.
  const listOf = (key) => shop[key] ?? structuredClone(described("shop", key).default ?? []);
  const section = (key, title, adding, blank, row) => {
    const list = listOf(key);
    const edited = (then) => () => ((shop[key] = list), then());
    const remove = (index, name) => iconButton("remove", `Remove ${name ?? ""}`, () => (list.splice(index, 1), edited(again)()));
    const rows = list.map((item, index) => h("li", {}, row(item, `shop.${key}[${index}]`, edited(form.changed), (name) => remove(index, name), list, index)));
    const ontoggle = ({ target }) => (target.open ? opened.add(key) : opened.delete(key));
    return h("details", { open: opened.has(key) || (key === "jobs" && list.length < 4), ontoggle }, h("summary", {}, `${title} (${list.length})`), items(rows), addButton(adding, () => (list.push(structuredClone(blank)), edited(again)())));
  };
  const job = (item, path, changed, remove) => {
    const fields = fieldsOf(item, path, changed);
    return [
      h("div.row", {}, fields.text("name", "Job", { maxlength: 64 }), remove(item.name)),
      h("div.fields.three", {}, fields.number("ideal_cycle_s", "Its ideal cycle", "s"), fields.number("parts_per_cycle", "Its parts a cycle", null, "1"), fields.number("quantity", "Quantity", null, "none")),
    ];
  };
  const reason = (item, path, changed, remove) => {
    const fields = fieldsOf(item, path, changed);
    return h("div.row", {}, fields.text("name", "Reason", { maxlength: 64 }), fields.toggle("planned", "Planned"), remove(item.name));
  };
  const scrapReason = (name, path, changed, remove, list, index) => {
    const item = { name };
    return h("div.row", {}, fieldsOf(item, path, () => ((list[index] = item.name ?? ""), changed())).text("name", "Reason for scrap", { maxlength: 64, name: path }), remove(name));
  };
  return card(
    TITLE,
    "A job that is running keeps its numbers until it is started again. A planned reason does not count against the OEE.",
    section("jobs", "Jobs", "Add a job", {}, job),
    section("reasons", "Reasons for a stoppage", "Add a reason", {}, reason),
    section("scrap_reasons", "Reasons for scrap", "Add a reason for scrap", "", scrapReason),
    h("div.fields", {}, fieldsOf(shop, "shop", form.changed).number("target_percent", "Target OEE", "%")),
    form.saved.shop && h("div.row", {}, h("button", { onclick: operatorLogin }, "Operator's password"), h("button", { onclick: mesToken }, "Token for an MES")),
    h("div.row", {}, h("button.quiet", { onclick: () => confirm("This ends the running jobs and drops these lists. Reports keep what was entered.") && ((form.draft.shop = null), again()) }, icon("remove"), "Turn off jobs")),
  );
}
