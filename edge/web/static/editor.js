// The controls for the chosen segment. A label that is typed stays until it is saved, or given up with Escape.

import { SHORTEST_S, halved, joined, moved, relabelled } from "./corrections.js";
import { button, field, fill, form, h, submit } from "./elements.js";
import { ipaInput, picker } from "./picker.js";
import { STEP_S } from "./timeline.js";

/** `on` has correct(correction), save(), hear() and confirmAll(). */
export function segmentEditor(on) {
  const element = h("section.card.stack", { id: "editor" });
  const editor = { element, draw, typed: null };

  /** `segment` is the machine's under this cell, if any: [start, end, certainty, other phones]. */
  function draw(tier, cell, after, segment) {
    const all = button("Confirm all in view", on.confirmAll);
    if (!cell) {
      const legend = [h("span.tag.person", "checked"), " by a person, a ", h("span.tag.plain", "guess"), " or a ", h("span.tag", "doubtful guess"), "."];
      return fill(element, h("p", "Tap a segment to hear and correct it. A label is ", legend), h("div.row", all));
    }
    const [start_s, end_s, label, byPerson] = cell;
    const source = !label ? "silence" : byPerson ? "checked" : `a guess${segment ? `, ${Math.round(100 * segment[2])}% sure` : ""}`;
    const verb = () => (label && !byPerson && editor.typed === null ? "Confirm" : "Save");
    const save = submit(verb(), "main", { "data-key": "save" });
    const type = (text) => {
      editor.typed = text === label ? null : text;
      save.textContent = verb();
    };
    const input = ipaInput({
      id: "label", value: editor.typed ?? label, "data-key": "label",
      oninput: () => type(input.value),
      onkeydown: (event) => event.key === "Escape" && type((input.value = label)),
    });
    const replace = (text) => ((editor.typed = null), on.correct(relabelled(text)));
    const nudge = (side, name) => [
      button("‹", () => on.correct(moved(side, -STEP_S)), "", { "aria-label": `${name} earlier` }),
      h("span", name, h("br"), cell[side].toFixed(3)),
      button("›", () => on.correct(moved(side, STEP_S)), "", { "aria-label": `${name} later` }),
    ];
    const others = (segment?.[3] ?? []).filter((phone) => phone !== label);
    fill(element,
      form("row", on.save, field(`${tier}: ${source}`, input, "grow"), button("", on.hear, "play.key", { "aria-label": "Hear" }), save),
      others.length > 0 && h("div.row.middle", h("span.quiet", "Or"), others.map((phone) => button(phone, () => replace(phone), "key"))),
      picker(input, { replacing: editor.typed === null, open: element.querySelector(".picker")?.open }),
      start_s < end_s && h("div.nudges", nudge(0, "Start"), nudge(1, "End")),
      h("div.row",
        button("Split", () => on.correct(halved), "", { disabled: !label || end_s - start_s < 2 * SHORTEST_S }),
        button("Join next", () => on.correct(joined), "", { disabled: !label || !after?.[2] }),
        button("Silence", () => replace(""), "", { disabled: !label }),
        all));
  }
  return editor;
}
