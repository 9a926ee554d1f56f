// What is known of a take as a whole: gloss, form and speakers; and keeping it out of learning, or erasing it.

import { button, check, confirmed, field, form, h, say, submit } from "./elements.js";
import { ipaInput, picker } from "./picker.js";
import { post, recorder } from "./server.js";

/** `view` has edit(marksOf), reload(), and span(), which gives the chosen interval if there is one. */
export function takeDetails(take, view) {
  const path = `takes/${take.number}`;
  const gloss = h("input", { id: "take-gloss", value: take.gloss, maxLength: 2000 });
  const word = ipaInput({ id: "take-form", value: take.form });
  const names = [...new Set([...recorder.setup.speakers.map(({ name }) => name), ...take.speakers])];
  const boxes = names.map((name) => check(name, { value: name, checked: take.speakers.includes(name) }));

  async function save() {
    const speakers = boxes.map((box) => box.firstChild).filter((box) => box.checked).map((box) => box.value);
    const { note } = await post(path, { gloss: gloss.value, form: word.value, speakers });
    say(note ?? "Saved.");
    await view.reload();
  }

  async function exclude(span, label, message) {
    if (!span) throw new Error("Choose a segment first.");
    await view.edit(() => [["excluded", span[0], Math.min(span[1], take.duration_s), label]]);
    say(message);
  }

  async function erase() {
    const warning = "Its sound and annotations go for good, here and at the hub.";
    if (!(await confirmed(`Erase take ${take.number}?`, warning, "Erase for good"))) return;
    await post(`${path}/erase`);
    location.hash = "takes";
  }

  const whole = [0, take.duration_s];
  return h("div.stack",
    form("card.stack", save,
      h("div.row", field("Gloss", gloss, "grow"), field("Form, as you hear it", word, "grow")),
      picker(word),
      h("div.row.middle", boxes, h("span.grow"), submit("Save details", ""))),
    h("details.card", h("summary", "Download, exclude or erase"), h("div.row",
      take.gaps.map(([at_s, lost_s]) => h("p.fault", `${lost_s} s of sound are missing at ${at_s.toFixed(1)} s.`)),
      h("a.button", { href: `/api/export?take=${take.number}`, download: "" }, "Download for Praat and ELAN"),
      button("Do not learn from this take", () => exclude(whole, "excluded", "The take is kept out of learning.")),
      button("Do not learn from the chosen segment", () => exclude(view.span(), "excluded", "The segment is kept out of learning.")),
      button("Learn from all of it", () => exclude(whole, "", "The whole take is learnt from.")),
      button("Erase the take", erase, "danger"))));
}
