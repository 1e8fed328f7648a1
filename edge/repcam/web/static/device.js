// Requests to the device, and its state as it changes.

const ANSWER_MS = 6000;
const STATE_EVERY_MS = 200;

export const events = new EventTarget();
export let state = null;
// What this login may do, and for the owner the config's defaults, choices and limits.
export let role = null;
export let isOwner = false;
export let schema = null;

export async function request(path, options = {}) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new Error("The device does not answer. Check that it is on, and on this network.");
  }
  if (response.ok) return response;
  if (response.status === 401 && path !== "login") events.dispatchEvent(new Event("logout"));
  const { error, field } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error ?? `The device answered with status ${response.status}.`), { status: response.status, field });
}

export const query = (path, parameters) => `${path}?${new URLSearchParams(parameters)}`;

export const get = async (path) => (await request(path)).json();

export async function post(path, body = {}) {
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  return (await request(path, { method: "POST", headers, body: isFile ? body : JSON.stringify(body) })).json();
}

// Safari before 16 has no AbortSignal.timeout.
export function promptly(path) {
  const patience = new AbortController();
  setTimeout(() => patience.abort(), ANSWER_MS);
  return request(path, { signal: patience.signal });
}

// Each round waits for the last, so a slow link gets fewer and nothing piles up. A hidden tab asks for nothing.
export async function repeat(signal, everyMs, work) {
  while (!signal.aborted) {
    const began = performance.now();
    const worked = document.hidden || (await work().then(() => true, () => false));
    await new Promise((resume) => setTimeout(resume, Math.max(everyMs - (performance.now() - began), worked ? 10 : 1000)));
  }
}

export async function refreshState() {
  try {
    state = await (await promptly("state")).json();
  } catch (error) {
    if (error.status !== 401) events.dispatchEvent(new Event("lost"));
    throw error;
  }
  events.dispatchEvent(new Event("state"));
}

export async function openSession() {
  role = (await (await promptly("session")).json()).role;
  isOwner = role === "owner";
  schema = isOwner ? await get("schema") : null;
  await refreshState();
}

export const followState = (signal) => repeat(signal, STATE_EVERY_MS, refreshState);

export function onState(signal, show) {
  events.addEventListener("state", () => show(state), { signal });
  show(state);
}
