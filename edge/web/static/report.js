// Making the phonemic report, and recording the words that it asks for.

import { button, card, check, count, fill, h, onChange } from "./elements.js";
import { get, post } from "./server.js";

const saved = (name) => h("a", { href: `/api/report/${name}`, download: "" }, name);

export function reportCard() {
  const [status, guesses] = [h("div.stack"), check("Include the machine's unchecked phones", { id: "guesses" })];
  let working = false;

  const draw = onChange(({ working, ready, guesses: guessed, message, prompts }) => fill(status,
    h("div.row",
      button(working ? "Working…" : ready ? "Make it again" : "Make the report", make, ready ? "" : "main", { disabled: working, "data-key": "make" }),
      ready && h("a.button.main", { href: "/report", target: "_blank" }, "Read it"),
      ready && prompts > 0 && button(`Record its ${count(prompts, "prompt")}`, record, "main", { id: "record-prompts" })),
    ready && h("p.quiet", "It is kept only while the recorder runs. Download ", saved("report.html"), " or ", saved("pairs.tsv"), "."),
    ready && guessed && h("p.quiet", "It rests on guesses, which may invent minimal pairs."),
    ready && !prompts && h("p.quiet", "It has no words to ask for again."),
    message && h(ready ? "p.quiet.lines" : "p.fault.lines", message)));

  async function load() {
    const state = await get("report");
    working = state.working;
    draw(state);
  }

  async function make() {
    await post("report", { guesses: guesses.firstChild.checked });
    await load();
  }

  async function record() {
    await post("report/record");
    location.hash = "record";
  }

  const about = h("p.quiet", "Which sounds contrast, from the forms that you typed and the words that you checked.");
  return { element: card("Phonemic report", about, guesses, status), load, update: () => working && load().catch(() => {}) };
}
