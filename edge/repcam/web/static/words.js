// Figures and states as a person would say them.

export const number = (value) => (value ?? 0).toLocaleString();

export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

export const cycleTime = (seconds) => (seconds ? `${seconds.toFixed(seconds < 10 ? 2 : 1)} s` : "–");

export function duration(seconds) {
  const [whole, minutes] = [Math.round(seconds), Math.floor(seconds / 60)];
  if (whole < 100) return `${whole}\u00a0s`;
  return minutes < 100 ? `${minutes}\u00a0min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

// By the browser's clock, since a Pi's may be wrong.
export function clock(agoSeconds) {
  const then = new Date(Date.now() - agoSeconds * 1000);
  const day = then.toDateString() === new Date().toDateString() ? {} : { day: "numeric", month: "short" };
  return then.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
}

export const zoneName = (name) => (name === "all" ? "Whole picture" : name);

const OWN_NAMES = new Map(Object.entries({ repeating: "Running", unknown: "Untaught work", _ignore: "Turned away" }));

export const activityName = (name) => OWN_NAMES.get(name) ?? name;

// [tone, text]
export function zoneStatus(zone, health) {
  if (health?.camera !== "ok") return ["idle", "Not seen"];
  if (zone.hidden) return ["warn", "Hidden"];
  if (zone.shop?.changeover) return ["taught", "Changeover"];
  if (zone.alarms?.includes("stopped")) return ["bad", `Stopped for ${duration(zone.stopped_s)}`];
  if (zone.alarms?.includes("odd")) return ["warn", "Odd cycle"];
  if (zone.alarms?.includes("slow")) return ["warn", "Running slow"];
  if (zone.running) return ["good", activityName(zone.activity)];
  return ["idle", zone.moving ? "Something moves" : "Idle"];
}

// [tone, a word or two, what to do about it]
export function healthWords({ health, camera }) {
  if (!health) return ["warn", "Starting", ["repcam is getting ready."]];
  const faults = health.faults.map(sentence);
  if (health.camera === "starting") return ["warn", "Starting", [sentence(camera), ...faults]];
  if (health.camera !== "ok") return ["bad", "Not counting", [`Nothing is counted: ${camera}.`, ...faults]];
  return faults.length ? ["warn", "Needs attention", faults] : ["good", "Watching", []];
}

export const percent = (share) => (share == null ? "–" : `${Math.round(100 * share)}%`);

export function againstTarget({ good_parts, target_parts }) {
  const ahead = Math.round(good_parts - target_parts);
  return target_parts == null ? "–" : ahead ? `${number(Math.abs(ahead))} ${ahead > 0 ? "ahead" : "behind"}` : "on target";
}

// A time as the device's clock reads it, with its day unless that is the day of `now`.
export const moment = (stamp, now) => `${stamp.slice(0, 10) === now.slice(0, 10) ? "" : `${stamp.slice(0, 10)} `}${stamp.slice(11, 16)}`;
