// Chooses the camera and its focus, beside its live picture.

import { get, post, refreshState } from "../device.js";
import { acting, card, failure, fill, h, toast } from "../dom.js";
import { fieldsOf } from "./fields.js";
import { undoLine } from "./form.js";
import { stage } from "./stage.js";

const NETWORK = "network";

export function cameraCard(screen) {
  const [picture] = stage(screen.signal);
  const form = h("form.stack", { novalidate: true });
  const undo = h("div");
  let save;
  form.addEventListener("submit", acting(() => save()));

  // It alone reads the config, so a mistake in that leaves the rest of the screen in use.
  async function load() {
    fill(undo);
    try {
      const [saved, { last_change }] = await Promise.all([get("device/camera"), get("settings")]);
      begin(saved);
      fill(undo, undoLine(screen, last_change, load));
    } catch (error) {
      fill(form, failure(error, load));
    }
  }

  function begin(saved) {
    screen.unsaved = false;
    const cameras = new Map([["picamera", "The Pi's own camera"], ...Object.entries(saved.usb).map(([path, name]) => [path, `USB: ${name}`])]);
    if (saved.source && !cameras.has(saved.source)) cameras.set(saved.source, saved.source);
    cameras.set(NETWORK, "A network camera");
    const draft = { kind: saved.source ?? NETWORK, focus_m: saved.focus_m, certificate_sha256: saved.certificate_sha256 };
    const [more, problem] = [h("div.stack"), h("div")];
    const fields = fieldsOf(draft, "device", (key) => ((screen.unsaved = true), key === "kind" && drawMore()));
    const address = { type: "password", autocomplete: "new-password", placeholder: saved.source ? "rtsp://USER:PASSWORD@HOST/PATH" : "as stored" };
    const drawMore = () =>
      fill(
        more,
        draft.kind === "picamera" && [fields.number("focus_m", "Focus at", "m", "as it starts"), h("p.hint", {}, "Only Camera Module 3 can be focused from here. Give the distance to the work.")],
        draft.kind === NETWORK && [fields.text("address", "Address", address), h("details", { open: !!draft.certificate_sha256 }, h("summary", {}, "A certificate of its own"), fields.text("certificate_sha256", "SHA-256 fingerprint"))],
      );
    save = async () => {
      const isNetwork = draft.kind === NETWORK;
      try {
        if (isNetwork && saved.source && !draft.address) throw new Error("Type the camera's address.");
        if (typeof draft.focus_m === "string") throw new Error("Give the focus as a number of metres, such as 1.5.");
        await post("device/camera", { source: isNetwork ? draft.address : draft.kind, focus_m: draft.focus_m, certificate_sha256: isNetwork ? draft.certificate_sha256 : null });
      } catch (error) {
        return fill(problem, failure(error));
      }
      await refreshState().catch(() => {});
      await load();
      toast("Saved. The picture comes once the camera answers.");
    };
    drawMore();
    fill(form, fields.choice("kind", "Camera", cameras), more, problem, h("div.row", {}, h("button.primary", { type: "submit" }, "Use this camera")));
  }

  load();
  return card("Camera", "Plug a USB camera in before you open this screen. Another camera has to learn the work anew.", picture, form, undo);
}
