// Downloads a backup, and restores one.

import { state } from "../device.js";
import { card, h, icon } from "../dom.js";
import { guarded, reloadOnceBack } from "./guarded.js";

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
    await reloadOnceBack();
  });
}

export const backup = () =>
  card("Backup", "One file with the settings, the teaching, the totals and the history. With it, a new card carries on.", h("div.row", {}, h("button", { onclick: download }, icon("download"), "Download a backup"), h("button", { onclick: restore }, icon("upload"), "Restore a backup")));
