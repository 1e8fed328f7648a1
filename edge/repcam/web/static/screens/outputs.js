import { schema, state } from "../device.js";
import { card, h, icon, iconButton } from "../dom.js";
import { backup } from "../parts/backup.js";
import { addButton, items, redrawn } from "../parts/cards.js";
import { described, fieldsOf } from "../parts/fields.js";
import { settingsForm } from "../parts/form.js";
import { messages } from "../parts/messages.js";
import { shop } from "../parts/shop.js";
import { zoneName } from "../words.js";

const MODES = new Map([["level", "On during work"], ["pulse", "A pulse for each cycle"], ["motion", "On while anything moves"], ["alarm", "On during an alarm"], ["health", "On while the camera sees"]]);
const GOOD_PINS = [17, 27, 22, 23, 24, 25, 26]; // pulled down from power-on
const titled = (word) => word[0].toUpperCase() + word.slice(1);

export function outputs(screen) {
  const half = (form, ...cards) => h("div.stack", {}, cards.map((draw) => redrawn(form, draw)));
  settingsForm(screen, (form) => h("div.halves", {}, half(form, pins, mqtt, messages, backup), half(form, alarms, shifts, shop)));
}

function pins(form, again) {
  const { gpio } = form.draft;
  const activities = [...new Set(state.zones.flatMap((zone) => zone.reports))].filter((name) => name !== "unknown");
  const rows = gpio.map((pin, index) => {
    const takes = (key) => schema.modes_of_key[key].includes(pin.mode ?? described("gpio", "mode").default);
    const fields = fieldsOf(pin, `gpio[${index}]`, (changed) => {
      if (changed !== "mode") return form.changed();
      for (const key of Object.keys(schema.modes_of_key)) if (!takes(key)) delete pin[key];
      again();
    });
    const several = (key, label, values, text) => takes(key) && (values.length > 1 || values[0] !== { zones: "all", activities: "repeating" }[key] || key in pin) && fields.several(key, label, values, text);
    return h(
      "li",
      {},
      h("div.row.pin", {}, fields.number("pin", "BCM pin"), fields.choice("mode", "It is", MODES), iconButton("remove", `Remove pin ${pin.pin ?? ""}`, () => (gpio.splice(index, 1), again()))),
      several("activities", "For these activities, or all", activities),
      several("zones", "In these zones, or all", state.zones.map(({ name }) => name), zoneName),
      several("alarms", "For these alarms, or all", described("gpio", "alarms").choices),
      h("div.fields", {}, takes("on_delay_s") && fields.number("on_delay_s", "Switch on after", "s"), takes("off_delay_s") && fields.number("off_delay_s", "Run on for", "s"), takes("pulse_s") && fields.number("pulse_s", "Length of a pulse", "s")),
      h("details", { open: pin.active_low }, h("summary", {}, "Wiring"), fields.toggle("active_low", "On is 0 V, and not 3.3 V"), h("p.hint", {}, "Such a relay can switch on while the Pi is halted. The manual shows a safer circuit.")),
    );
  });
  const add = () => (gpio.push({ pin: GOOD_PINS.find((number) => !gpio.some(({ pin }) => pin === number)) }), again());
  return card("Pins", "For a relay, a lamp or a counter. repcam is not a safety device: let it start nothing that could hurt someone.", items(rows), addButton("Add a pin", add));
}

function mqtt(form, again) {
  const { draft } = form;
  const hint = "Sends events and counts to a broker, such as Home Assistant's.";
  if (!draft.mqtt) return card("MQTT", hint, addButton("Add a broker", () => ((draft.mqtt = {}), again())));
  const fields = fieldsOf(draft.mqtt, "mqtt", form.changed);
  return card(
    "MQTT",
    `${hint} It is tried before it is saved.`,
    h("div.row.broker", {}, fields.text("host", "Broker", { placeholder: "homeassistant.local" }), fields.number("port", "Port", null, "usual")),
    h(
      "div.fields",
      {},
      fields.text("username", "User name"),
      fields.text("password", "Password", { type: "password", autocomplete: "new-password", placeholder: form.hasMqttPassword ? "as stored" : "" }),
      fields.text("topic", "Topic"),
      fields.number("off_delay_s", "Sensors stay on for", "s"),
    ),
    fields.toggle("tls", "Use TLS"),
    fields.toggle("discovery", "Appear in Home Assistant"),
    h("div.row", {}, h("button", { onclick: () => ((draft.mqtt = null), again()) }, icon("remove"), "Remove the broker")),
  );
}

function alarms(form) {
  const { draft } = form;
  // With no zones in the config, the whole picture becomes one as soon as it has a setting.
  const whole = draft.zones.length ? null : { name: "all" };
  const rows = (whole ? [whole] : draft.zones).map((zone, index) => {
    const fields = fieldsOf(zone, `zones[${index}]`, () => {
      if (whole) draft.zones = Object.keys(whole).length > 1 ? [whole] : [];
      form.changed();
    });
    return h(
      "li",
      {},
      h("b", {}, zoneName(zone.name)),
      h("div.fields", {}, fields.number("down_after_s", "Stopped after", "s", "no alarm"), fields.number("slow_percent", "Slow by", "%"), fields.number("ideal_cycle_s", "Ideal cycle", "s", "its usual"), fields.number("parts_per_cycle", "Parts a cycle")),
      !zone.line && fields.toggle("odd_alarm", "Alarm on an odd cycle"),
    );
  });
  return card("Alarms and parts", "Alarms go to pins, MQTT and phones, and are silent outside shifts and in breaks.", items(rows));
}

function shifts(form, again) {
  const [{ shifts }, days] = [form.draft, described("shifts", "days").choices];
  const times = (fields, from, to) => [fields.text("from", from, { type: "time" }), fields.text("to", to, { type: "time" })];
  const rows = shifts.map((shift, index) => {
    const fields = fieldsOf(shift, `shifts[${index}]`, form.changed);
    const breaks = (shift.breaks ?? []).map((pause, place) =>
      h("div.row", {}, times(fieldsOf(pause, `shifts[${index}].breaks[${place}]`, form.changed), "Break from", "Break until"), iconButton("remove", "Remove the break", () => (shift.breaks.splice(place, 1), again()))),
    );
    return h(
      "li",
      {},
      h("div.row", {}, fields.text("name", "Name", { maxlength: 64 }), iconButton("remove", `Remove shift ${shift.name ?? ""}`, () => (shifts.splice(index, 1), again()))),
      h("div.fields", {}, times(fields, "From", "Until")),
      fields.several("days", "On these days, or all", days, titled),
      breaks,
      h("div.row", {}, h("button.quiet", { onclick: () => ((shift.breaks ??= []).push({}), again()) }, icon("add"), "Add a break")),
    );
  });
  const add = () => (shifts.push(shifts.length ? { from: shifts.at(-1).to } : { name: "day", from: "08:00", to: "16:00", days: days.slice(0, 5) }), again());
  return card("Shifts", "Reports can sum by shift. With none, every hour is working time.", items(rows), addButton("Add a shift", add));
}
