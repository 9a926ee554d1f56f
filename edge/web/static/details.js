// What is known of a take as a whole: gloss, form and speakers; and keeping it out of learning, or erasing it.

import { button, check, confirmed, field, fill, form, h, onChange, say, submit } from "./elements.js";
import { ipaInput, picker } from "./picker.js";
import { PROMPTLY_S, inTurn, post, recorder } from "./server.js";

const SHARED = { none: "Nothing of it is shared.", results: "Its results are shared, not its sound.", audio: "Its results and sound are shared." };

/** `view` has exclude(span, label), reload(), and span(), which gives the chosen interval if there is one. */
export function takeDetails(take, view) {
  const path = `takes/${take.number}`;
  const inputs = { gloss: h("input", { id: "take-gloss", dir: "auto", maxLength: 2000 }), form: ipaInput({ id: "take-form" }) };
  const [people, sharing, offer] = [h("div.row.middle.grow"), h("p.quiet"), h("div.row")];
  const was = { gloss: "", form: "", speakers: [] }; // as this page last showed them
  const turn = inTurn();
  let erased = false;

  const ticked = () => [...people.querySelectorAll(":checked")].map((box) => box.value);
  const retyped = () => Object.keys(inputs).filter((key) => inputs[key].value.trim() !== was[key].replace(/[\r\n]/g, "").trim());
  const removed = () => was.speakers.filter((name) => !ticked().includes(name));
  const reticked = () => removed().length > 0 || ticked().length !== was.speakers.length;

  function tick(speakers) {
    const names = new Set([...recorder.setup.speakers.map(({ name }) => name), ...speakers]);
    fill(people, [...names].map((name) => check(name, { value: name, checked: speakers.includes(name), "data-key": name })));
    was.speakers = speakers;
  }

  const drawOffer = onChange((expected) => {
    const accept = () => ((inputs.form.value = expected), save());
    fill(offer, expected && button(["Said as prompted: ", h("span.ipa", expected)], accept, "", { id: "as-prompted" }));
  });

  /** What the person has changed stays as it is. */
  function show(now) {
    const kept = retyped();
    take = now;
    for (const key in inputs) if (!kept.includes(key) && was[key] !== take[key]) inputs[key].value = was[key] = take[key];
    if (!reticked()) tick(take.speakers);
    sharing.textContent = `${take.speakers.length ? "" : "Tick who is heard. "}${SHARED[take.consent]}`;
    drawOffer(take.form ? "" : take.expected);
  }

  /** `unasked` leaves the ticks alone, since half of a change to them could share too much. */
  const save = ({ unasked = false } = {}) => turn(async () => {
    const changes = Object.fromEntries(retyped().map((key) => [key, inputs[key].value.trim()]));
    if (!unasked && reticked()) {
      const gone = removed().join(", ");
      if (!gone || (await confirmed(`Take ${gone} off this take?`, "Their consent will no longer apply to it.", "They are not heard"))) changes.speakers = ticked();
      else tick(was.speakers);
    }
    if (erased || !Object.keys(changes).length) return;
    const { note } = await post(path, { ...changes, was }, PROMPTLY_S).catch(async (error) => {
      if (error.conflict) await meet();
      throw error;
    });
    Object.assign(was, changes);
    say(note ?? "Saved.");
    await view.reload();
  });

  /** Take in what someone else saved: the next Save replaces their text, and their ticks stand. */
  async function meet() {
    await view.reload();
    Object.assign(was, { gloss: take.gloss, form: take.form });
    if (String(was.speakers) !== String(take.speakers)) tick(take.speakers);
  }

  async function exclude(span, label, message) {
    if (!span) throw new Error("Choose a segment first.");
    await view.exclude(span, label);
    say(message);
  }

  async function erase() {
    const warning = "Its sound and annotations go for good, here and at the hub.";
    if (!(await confirmed(`Erase take ${take.number}?`, warning, "Erase for good"))) return;
    await post(`${path}/erase`);
    erased = true;
    location.hash = "takes";
  }

  const whole = [0, take.duration_s];
  const element = h("div.stack",
    form("card.stack", save,
      h("div.row", field("Gloss", inputs.gloss, "grow"), field("Form, as you hear it", inputs.form, "grow")),
      offer, picker(inputs.form),
      h("div.row.middle", people, submit("Save details", "")),
      sharing),
    take.gaps.map(([at_s, lost_s]) => h("p.fault", `${lost_s} s of sound are missing at ${at_s.toFixed(1)} s.`)),
    h("details.card", h("summary", "Download, exclude or erase"), h("div.row",
      h("a.button", { href: `/api/export?take=${take.number}`, download: "" }, "Download for Praat and ELAN"),
      button("Do not learn from this take", () => exclude(whole, "excluded", "The take is kept out of learning.")),
      button("Do not learn from the chosen segment", () => exclude(view.span(), "excluded", "The segment is kept out of learning.")),
      button("Learn from all of it", () => exclude(whole, "", "The whole take is learnt from.")),
      button("Erase the take", erase, "danger"))));
  return { element, show, save, unsaved: () => !erased && (retyped().length > 0 || reticked()) };
}
