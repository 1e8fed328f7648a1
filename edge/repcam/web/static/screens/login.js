import { post } from "../device.js";
import { fill, failure, h } from "../dom.js";

export function login(enter) {
  const input = h("input", { type: "password", autocomplete: "current-password", autocapitalize: "none", required: true });
  const [button, problem] = [h("button.primary", { type: "submit" }, "Log in"), h("div")];
  async function onsubmit(event) {
    event.preventDefault();
    button.ariaBusy = true;
    try {
      await post("login", { password: input.value });
      await enter();
    } catch (error) {
      fill(problem, failure(error));
      input.select();
    }
    button.ariaBusy = false;
  }
  return h(
    "main.login",
    {},
    h(
      "form.card",
      { onsubmit },
      h("h1.brand", {}, h("img", { src: "icon.svg", alt: "" }), "repcam"),
      h("input", { hidden: true, autocomplete: "username", value: "repcam" }), // for password managers
      h("label.field", {}, h("span", {}, "Password"), input),
      problem,
      button,
      h("p.hint", {}, "The first one is in repcam-login.txt on the card, or was printed by ", h("code", {}, "sudo repcam page"), ". For a new one, delete that file and restart, or run ", h("code", {}, "sudo repcam password"), "."),
    ),
  );
}
