// Makes the password of a wall screen or of the operators, and the token of an MES.

import { get, post } from "../device.js";
import { acting, dialog, fill, h, toast } from "../dom.js";

function renewal(title, text, path, label, where, ...more) {
  const shown = h("div.stack.choices");
  const renew = acting(async () => fill(shown, h("p.password", { role: "status" }, (await post(path)).password), h("p.hint", {}, `${where} It is shown only now.`)));
  fill(shown, h("button.primary", { onclick: renew }, label), more);
  return dialog(title, h("p", {}, text), shown);
}

export const wallLogin = () =>
  renewal("Wall password", "It opens the wall screen and the reports, but no picture, and can change nothing. A new one logs out every screen that has the old.", "wall-password", "Make a new wall password", "Type it on the wall screen.");

export const operatorLogin = () =>
  renewal("Operator's password", "It opens only the operator's screen, for jobs, reasons, scrap and corrections. A new one logs out every screen that has the old.", "operator-password", "Make a new operator's password", "Type it on the screen at the machine.");

export const mesToken = acting(async () => {
  const { exists } = await get("token");
  const revoke = acting(async () => (await post("token/revoke"), node.close(), toast("The token is revoked.")));
  const text = "With it another program can make the operator's entries and read the reports. A new token ends the one before.";
  const node = renewal("Token for an MES", text, "token", "Make a new token", "Copy it into that program.", exists && h("button", { onclick: revoke }, "Revoke the token"));
});
