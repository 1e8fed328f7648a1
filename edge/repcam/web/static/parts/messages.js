// Who gets word of alarms, faults and shifts.

import { post } from "../device.js";
import { acting, card, h, iconButton, toast } from "../dom.js";
import { addButton, items } from "./cards.js";
import { described, fieldsOf } from "./fields.js";

const NEWS = { alarms: "Alarms", faults: "Lasting faults", summaries: "A summary of each shift" };
const FORMS = ["mailtos://USER:PASSWORD@DOMAIN?smtp=SERVER&to=ADDRESS", "ntfys://SERVER/TOPIC", "tgram://BOT_TOKEN/CHAT_ID", "jsons://SERVER/PATH"];

export function messages(form, again) {
  const { notify } = form.draft;
  const rows = notify.map((receiver, index) => {
    const fields = fieldsOf(receiver, `notify[${index}]`, form.changed);
    const test = acting(async () => {
      if (!receiver.was || receiver.url) throw new Error("Save it first.");
      await post("notify/test", { name: receiver.was });
      toast("The test is sent.");
    });
    return h(
      "li",
      {},
      h("div.row", {}, fields.text("name", "Who gets it", { maxlength: 64 }), iconButton("remove", `Remove ${receiver.name ?? ""}`, () => (notify.splice(index, 1), again()))),
      h("div.row", {}, fields.text("url", "Address", { placeholder: receiver.was ? "as stored" : "ntfys://ntfy.sh/…" })),
      fields.several("send", "Send these, or all", described("notify", "send").choices, (key) => NEWS[key]),
      h("div.row", {}, h("button", { onclick: test }, "Send a test")),
    );
  });
  const forms = rows.length > 0 && h("details", {}, h("summary", {}, "How to write an address"), FORMS.map((text) => h("p.hint", {}, text)));
  return card("Word on a phone", "By mail, ntfy, Telegram or a webhook. An address is a secret, so it is not shown again.", items(rows), forms, addButton("Add an address", () => (notify.push({}), again())));
}
