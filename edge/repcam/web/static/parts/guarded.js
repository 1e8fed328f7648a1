// Steps that ask for the password again, and the wait for a restart.

import { promptly, request } from "../device.js";
import { acting, busy, dialog, failure, fill, h } from "../dom.js";

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

// `work(send, show)` runs once the password has been typed again.
export function guarded(title, text, label, controls, work) {
  const [password, status] = [h("input", { type: "password", autocomplete: "current-password", required: true }), h("div")];
  const send = (path, body) => request(path, { method: "POST", body, headers: { "Content-Type": "application/octet-stream", "X-Password": encodeURIComponent(password.value) } });
  const onsubmit = acting(async () => {
    try {
      await send("backup/may");
      await work(send, (words) => fill(status, busy(words)));
      node.close();
    } catch (error) {
      fill(status, failure(error));
    }
  });
  const form = h("form.stack.choices", { onsubmit }, controls, h("label.field", {}, h("span", {}, "Your password"), password), status, h("button.primary", { type: "submit" }, label));
  const node = dialog(title, h("p", {}, text), form);
}

export async function reloadOnceBack() {
  const answers = () => promptly("session").then(() => true, () => false);
  for (let tries = 0; tries < 120 && (await answers()); tries++) await pause(250);
  while (!(await answers())) await pause(1000);
  location.reload();
}
