// What would otherwise need SSH: the camera, the time zone, the password, a restart, and the faults.

import { get, post, state } from "../device.js";
import { acting, busy, card, choose, dialog, failure, fill, h, icon } from "../dom.js";
import { cameraCard } from "../parts/camera.js";
import { guarded, reloadOnceBack } from "../parts/guarded.js";

const FIRST_FAULTS = 10;
const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export async function device(screen) {
  fill(screen.root, busy("Asking the device…"));
  try {
    const about = await get("device");
    fill(screen.root, h("div.halves", {}, h("div.stack", {}, cameraCard(screen), timeZone(about)), h("div.stack", {}, faults(about), password(), restart(about))));
  } catch (error) {
    fill(screen.root, failure(error, () => device(screen)));
  }
}

async function restarting(path, body) {
  await post(path, body);
  dialog("Restarting", busy("This page comes back by itself, which can take two minutes."));
  await reloadOnceBack();
}

function timeZone({ time, time_zone, time_zones, has_helper }) {
  const hint = `Shifts and reports go by it. When this screen opened, the device's clock said ${time}.`;
  if (!has_helper) return card("Time zone", `${hint} Only an installed repcam can change it.`);
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const options = [...new Set([time_zone, ...time_zones])].map((name) => h("option", { value: name }, name.replaceAll("_", " ")));
  const select = h("select", { value: time_zone }, options);
  const set = (name) => restarting("device/time-zone", { name });
  const useOwn = own !== time_zone && time_zones.includes(own) && h("button", { onclick: acting(() => set(own)) }, `Use ${own.replaceAll("_", " ")}`);
  return card("Time zone", `${hint} A change restarts repcam.`, field("Time zone", select), h("div.row", {}, h("button", { onclick: acting(() => set(select.value)) }, "Set the time zone"), useOwn));
}

function password() {
  const onclick = () => {
    const [first, second] = [0, 1].map(() => h("input", { type: "password", autocomplete: "new-password", required: true }));
    const text = "It needs ten letters or digits; capitals, spaces and signs do not count. It logs out every browser, and ends the wall's and the operators' passwords and the MES's token.";
    guarded("Change the password", text, "Change it", [field("New password", first), field("New password again", second)], async (send) => {
      if (first.value !== second.value) throw new Error("The two new passwords differ.");
      await send("device/password", JSON.stringify({ password: first.value }));
      location.reload();
    });
  };
  return card("Password", null, h("div.row", {}, h("button", { onclick }, "Change the password")));
}

function restart({ has_helper }) {
  const options = [["repcam", "Restart repcam"], ...(has_helper ? [["device", "Restart the whole device"], ["off", "Shut the device down"]] : [])];
  const onclick = acting(async () => {
    const what = await choose("Restart", "Meanwhile nothing is counted, and the pins are off.", options);
    if (what === "off") await post("device/restart", { what }).then(() => dialog("Shutting down", h("p", {}, "You can unplug it in half a minute. To start it again, plug it back in.")));
    else if (what) await restarting("device/restart", { what });
  });
  return card("Restart", null, h("div.row", {}, h("button", { onclick }, "Restart…")));
}

function faults({ faults, facts }) {
  const list = (some) => h("ul.items", {}, some.map(([time, text]) => h("li", {}, h("span.hint", {}, time.slice(0, 16).replace("T", " ")), text)));
  const older = faults.length > FIRST_FAULTS && h("details", {}, h("summary", {}, "Older faults"), list(faults.slice(FIRST_FAULTS)));
  const about = h("details", {}, h("summary", {}, `About repcam ${facts.repcam}`), Object.entries(facts).map(([name, text]) => h("p.hint", {}, `${name}: ${text}`)));
  const download = h("a.button", { href: "api/device/diagnostics.txt", download: `repcam-${state.host}-diagnostics.txt` }, icon("download"), "Download diagnostics");
  const hint = faults.length ? "The newest first. They outlast a restart." : "None so far.";
  return card("Faults", hint, faults.length > 0 && list(faults.slice(0, FIRST_FAULTS)), older, about, h("div.row", {}, download), h("p.hint", {}, "The file has the faults and the settings, with no password and no picture."));
}
