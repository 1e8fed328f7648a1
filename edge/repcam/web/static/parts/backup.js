// Downloads a backup, and restores one.

import { promptly, request, state } from "../device.js";
import { acting, busy, card, dialog, failure, fill, h, icon } from "../dom.js";

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

// `work(send, show)` runs once the password has been typed again.
function guarded(title, text, label, controls, work) {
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

const download = () =>
  guarded("Download a backup", "It holds the passwords of the camera, the broker and the addresses for messages, so keep it safe.", "Download", null, async (send, show) => {
    show("Making the backup…");
    const href = URL.createObjectURL(await (await send("backup")).blob());
    h("a", { href, download: `repcam-${state.host}-${new Date().toLocaleDateString("sv")}.zip` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });

function restore() {
  const file = h("input", { type: "file", required: true });
  const text = "It takes the place of this device's settings, teaching, totals and history, and repcam restarts. What it replaces stays on the device.";
  guarded("Restore a backup", text, "Restore", h("label.field", {}, h("span", {}, "The backup"), file), async (send, show) => {
    show("Sending and checking the backup…");
    await send("restore", file.files[0]);
    show("The backup is sound. repcam is restarting with it, which can take a minute…");
    const answers = () => promptly("session").then(() => true, () => false);
    for (let tries = 0; tries < 40 && (await answers()); tries++) await pause(250);
    while (!(await answers())) await pause(1000);
    location.reload();
  });
}

export const backup = () =>
  card("Backup", "One file with the settings, the teaching, the totals and the history. With it, a new card carries on.", h("div.row", {}, h("button", { onclick: download }, icon("download"), "Download a backup"), h("button", { onclick: restore }, icon("upload"), "Restore a backup")));
