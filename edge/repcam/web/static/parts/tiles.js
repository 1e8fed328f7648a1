// A tile for each zone, of this device or of the whole hall.

import { fill, h, onChange, setText } from "../dom.js";
import { againstTarget, cycleTime, number, percent } from "../words.js";

// Returns the node, and a function that takes [{title, zone, status, isOld}].
export function tiles() {
  const node = h("div.tiles");
  let parts = [];
  const lay = onChange((titles) => {
    parts = titles.map(() => [h("b.count"), h("span.hint"), h("span.hint"), h("span.hint"), h("span.pill")]);
    node.style.setProperty("--columns", titles.length <= 3 ? titles.length : Math.ceil(Math.sqrt(titles.length)));
    fill(node, titles.map((title, index) => h("section.card.tile", {}, h("h2", {}, title), parts[index])));
  });
  function show(items) {
    lay(items.map(({ title }) => title));
    node.style.setProperty("--digits", Math.max(3, ...items.map(({ zone }) => number(zone.today_parts).length)));
    items.forEach(({ zone, status: [tone, text], isOld }, index) => {
      const [count, hint, shifts, job, pill] = parts[index];
      const made = [["This shift", zone.shift_parts], ["Last shift", zone.last_shift_parts]].filter(([, parts]) => parts != null);
      const { shop } = zone;
      const ofJob = [shop?.job, shop?.oee != null && `OEE ${percent(shop.oee)}`, shop?.target_parts != null && againstTarget(shop)];
      setText(count, number(zone.today_parts));
      setText(hint, isOld ? "parts when last heard" : zone.cycle_s ? `parts today · ${cycleTime(zone.cycle_s)} a cycle` : "parts today");
      setText(shifts, isOld ? "" : made.map(([name, parts]) => `${name} ${number(parts)}`).join(" · "));
      setText(job, isOld ? "" : ofJob.filter(Boolean).join(" · "));
      for (const line of [shifts, job]) line.hidden = !line.textContent;
      setText(pill, text);
      pill.className = `pill ${tone}`;
      count.parentNode.classList.toggle("old", Boolean(isOld));
    });
  }
  return [node, show];
}
