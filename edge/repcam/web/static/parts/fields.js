// Form controls, each tied to one key of an object. `path` is how the device names that object in a refusal.

import { schema } from "../device.js";
import { h } from "../dom.js";

// A key's default and choices, as the config's schema has them.
export const described = (path, key) => schema?.keys[path.match(/^\w+/)[0]]?.[key] ?? {};

export function fieldsOf(item, path, changed) {
  const fallback = (key) => described(path, key).default;
  const hint = (key, words = "") => String(described(path, key).usual ?? fallback(key) ?? words);
  function set(key, value) {
    if (value === "" || value === fallback(key) || value?.length === 0) delete item[key];
    else item[key] = value;
    changed(key);
  }
  const labelled = (label, control, unit) => h("label.field", {}, h("span", {}, label), unit ? h("span.unit", { "data-unit": unit }, control) : control);
  const input = (key, properties, read) =>
    h("input", { name: `${path}.${key}`, value: item[key] ?? "", autocomplete: "off", oninput: ({ target }) => set(key, read(target.value)), ...properties });

  return {
    text: (key, label, properties = {}) =>
      labelled(label, input(key, { autocapitalize: "none", spellcheck: "false", placeholder: hint(key), ...properties }, (text) => (properties.type === "password" ? text : text.trim()))),

    // What is not a plain number is sent as typed, for the device to refuse by name.
    number: (key, label, unit, without) => labelled(label, input(key, { inputmode: "decimal", placeholder: hint(key, without) }, readNumber), unit),

    // `words` maps values to their texts, in the order to show.
    choice(key, label, words) {
      const order = [...words.keys()];
      const values = [...(described(path, key).choices ?? order)].sort((one, other) => order.indexOf(one) - order.indexOf(other));
      const options = values.map((value) => [value, words.get(value) ?? String(value)]);
      const items = options.map(([, text], index) => h("option", { value: index }, text));
      const chosen = options.findIndex(([value]) => value === (item[key] ?? fallback(key)));
      const onchange = ({ target }) => set(key, options[target.value][0]);
      return labelled(label, h("select", { name: `${path}.${key}`, value: chosen, onchange }, items));
    },

    toggle(key, label) {
      const onchange = ({ target }) => set(key, target.checked);
      return h("label.toggle", {}, h("input", { type: "checkbox", name: `${path}.${key}`, checked: item[key] ?? fallback(key), onchange }), label);
    },

    // With none ticked the key is left out, which means all.
    several(key, label, values, text = String) {
      const all = [...new Set([...values, ...(item[key] ?? [])])];
      const onchange = () => set(key, all.filter((_, index) => boxes[index].checked));
      const boxes = all.map((value) => h("input", { type: "checkbox", name: `${path}.${key}`, checked: item[key]?.includes(value) ?? false, onchange }));
      return h("fieldset.chips", {}, h("legend", {}, label), all.map((value, index) => h("label", {}, boxes[index], text(value))));
    },
  };
}

// A phone in much of the world offers only a comma. 1,000 could mean either, so it stays text.
function readNumber(typed) {
  const text = typed.trim();
  return /^(\d+\.?\d*|\.\d+|\d+,\d{1,2}|0,\d+)$/.test(text) ? Number(text.replace(",", ".")) : text;
}
