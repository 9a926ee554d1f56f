// The microphone's level, from −60 dB to full scale.

import { h } from "./elements.js";

const FLOOR_DB = -60, HOLD_MS = 2000;

export function meter() {
  const [level, mark, text] = [h("i"), h("b"), h("span")];
  const range = { role: "meter", "aria-label": "Level", "aria-valuemin": FLOOR_DB, "aria-valuemax": 0 };
  const element = h("div.meter", range, h("div.bar", level, mark), text);
  const share = (db) => `${100 * (1 - db / FLOOR_DB)}%`;
  let recent = [];

  function update({ peak_db, warnings }) {
    const db = Math.min(0, Math.max(FLOOR_DB, Math.round(peak_db)));
    recent = [...recent.filter(([at_ms]) => performance.now() - at_ms < HOLD_MS), [performance.now(), db]];
    const held = Math.max(...recent.map(([, own]) => own));
    [level.style.width, mark.style.left] = [share(db), share(held)];
    element.classList.toggle("clipping", "clipping" in warnings);
    element.setAttribute("aria-valuenow", db);
    text.textContent = "clipping" in warnings ? "Clipping" : held > FLOOR_DB ? `${held} dB`.replace("-", "–") : "Silent";
  }
  return { element, update };
}
