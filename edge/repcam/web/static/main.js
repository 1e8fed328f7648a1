// The frame round the screens: logging in, the tabs, health, and a lost connection.

import { events, followState, onState, openSession, post, role } from "./device.js";
import { acting, failure, fill, h, icon, iconButton, onChange } from "./dom.js";
import { mayDrop } from "./parts/form.js";
import { device } from "./screens/device.js";
import { live } from "./screens/live.js";
import { login } from "./screens/login.js";
import { operator } from "./screens/operator.js";
import { outputs } from "./screens/outputs.js";
import { reports } from "./screens/reports.js";
import { review } from "./screens/review.js";
import { teach } from "./screens/teach.js";
import { hall, wall } from "./screens/wall.js";
import { zones } from "./screens/zones.js";
import { healthWords } from "./words.js";

// By the login's role.
const TABS = { owner: { live, zones, teach, review, operator, reports, outputs }, wall: { reports }, operator: { operator } };
const FIRST = { owner: "live", wall: "wall", operator: "operator" };
const WALLS = { wall, hall };
const RETRY_MS = 2000;
const titled = (name) => name[0].toUpperCase() + name.slice(1);

let [session, screen] = [null, null];

// A page that is opened while the device is away waits for it.
async function enter() {
  try {
    await openSession();
    showDevice();
  } catch (error) {
    if (error.status === 401) return showLogin();
    fill(document.body, h("main.login", {}, failure({ message: `${error.message} Trying again…` })));
    setTimeout(enter, RETRY_MS);
  }
}

function showLogin() {
  session?.abort();
  session = null;
  document.title = "repcam";
  document.body.className = "";
  fill(document.body, login(enter));
  document.querySelector("[type=password]").focus();
}

function showDevice() {
  const { signal } = (session = new AbortController());
  const tabs = TABS[role];
  const links = Object.keys(tabs).map((name) => h("a", { href: `#${name}` }, icon(name), titled(name)));
  const [host, status, notes, main] = [h("span.host"), h("span.pill"), h("div.notes", { role: "status" }), h("main", { tabindex: -1 })];
  const logOut = iconButton("leave", "Log out", acting(async () => mayDrop(screen) && (await post("logout"), showLogin())));
  // A phone has no room for an eighth tab.
  const settings = role === "owner" && iconButton("device", "Device", () => (location.hash = "device"));
  const brand = h("span.brand", {}, h("img", { src: "icon.svg", alt: "" }), "repcam");
  fill(document.body, h("header.top", {}, brand, host, h("nav", { "aria-label": "Screens" }, links), status, settings, logOut), notes, main, h("div.toasts", { role: "status" }));

  const showHealth = onChange(([tone, word, advice]) => {
    status.className = `pill ${tone}`;
    status.textContent = word;
    fill(notes, advice.map((text) => h(`p.note.${tone}`, {}, text)));
  });
  onState(signal, (state) => {
    document.body.classList.remove("lost");
    host.textContent = state.host;
    for (const link of links) link.hidden = link.hash === "#operator" && !state.has_shop;
    showHealth(healthWords(state));
  });
  const showLoss = () => {
    document.body.classList.add("lost");
    showHealth(["bad", "No connection", ["The device does not answer, so these figures are old. Trying again…"]]);
  };
  events.addEventListener("lost", showLoss, { signal });
  // What sticks to the top of the window goes below the notes.
  new ResizeObserver(() => document.documentElement.style.setProperty("--notes", `${notes.offsetHeight}px`)).observe(notes);
  route(signal, main, links, new Map(Object.entries({ ...tabs, ...(settings && { device }), ...(role !== "operator" && WALLS) })));
  followState(signal);
}

// A screen is a function of {root, signal}. It may set `unsaved`, and must stop its work on the signal.
function route(sessionSignal, main, links, screens) {
  screen = null;
  const leave = () => {
    screen?.controller.abort();
    document.querySelector("dialog")?.close();
  };
  const show = () => {
    const name = screens.has(location.hash.slice(1)) ? location.hash.slice(1) : FIRST[role];
    if (name === screen?.name) return;
    if (!mayDrop(screen)) return void (location.hash = screen.name);
    if (screen) main.focus({ preventScroll: true });
    leave();
    const controller = new AbortController();
    screen = { name, controller, signal: controller.signal, root: h(`div.screen.${name}`) };
    for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    document.title = `${titled(name)} · repcam`;
    document.body.classList.toggle("on-wall", name in WALLS);
    fill(main, h("h1.unseen", {}, titled(name)), screen.root);
    scrollTo(0, 0);
    screens.get(name)(screen);
  };
  addEventListener("hashchange", show, { signal: sessionSignal });
  addEventListener("beforeunload", (event) => screen.unsaved && event.preventDefault(), { signal: sessionSignal });
  sessionSignal.addEventListener("abort", leave);
  show();
}

events.addEventListener("logout", () => session && showLogin());
enter();
