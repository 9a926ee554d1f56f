// The language's sounds: hearing, naming, merging and splitting them, and the phonemic report.

import { vowelChart } from "./chart.js";
import { button, card, check, count, dialog, field, fill, form, h, onChange, say, select, submit } from "./elements.js";
import { ipaInput, picker } from "./picker.js";
import { get, play, post } from "./server.js";

const titleOf = (sound) => (sound.named ? sound.label : `${sound.label}${sound.ipa && `, like [${sound.ipa}]`}`);

function examples({ examples, formants_hz }) {
  const hear = ([take, start_s, end_s], place) =>
    button(`${place + 1}`, () => play(take, Math.max(0, start_s - 0.03), end_s + 0.03), "play", { "aria-label": `Hear an example from take ${take}` });
  const takes = [...new Set(examples.map(([take]) => take))].map((take) => [" ", h("a", { href: `#take/${take}` }, `#${take}`)]);
  return [
    h("div.row.groups", examples.map(hear)),
    h("p.quiet", formants_hz && `F1 ${formants_hz[0]} Hz, F2 ${formants_hz[1]} Hz. `, takes.length ? ["From", takes] : "Only teammates' takes have it."),
  ];
}

function reportCard() {
  const [status, guesses] = [h("div.stack"), check("Include the machine's unchecked phones", { id: "guesses" })];
  let working = false;

  const draw = onChange(({ working, ready, guesses: guessed, message, prompts }) => fill(status,
    h("div.row",
      button(working ? "Working…" : ready ? "Make it again" : "Make the report", make, ready ? "" : "main", { disabled: working, "data-key": "make" }),
      ready && h("a.button.main", { href: "/report", target: "_blank" }, "Read it"),
      ready && prompts > 0 && button(`Record its ${count(prompts, "prompt")}`, record, "main", { id: "record-prompts" })),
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

export async function soundsView() {
  const [chart, lists, report] = [h("div.stack"), h("div.stack"), reportCard()];
  let sounds, can_name, busy = false;

  async function load() {
    ({ sounds, can_name } = await get("sounds"));
    const tile = (sound) => h("li", h(sound.named ? "button.person" : "button", { onclick: () => open(sound), "data-key": sound.label },
      h("span.ipa", sound.named ? sound.label : sound.ipa || sound.label.slice(0, 4)),
      h("small", sound.named || !can_name ? "" : `${sound.label} · `, sound.tokens.toLocaleString("en"))));
    const kinds = can_name ? [["Vowels", true], ["Consonants", false]] : [["Clusters", true]];
    fill(lists, kinds.map(([title, vowel]) => card(title, h("ul.sounds", sounds.filter((sound) => sound.vowel === vowel).map(tile)))));
    fill(chart, vowelChart(sounds.filter((sound) => sound.vowel && sound.formants_hz), open),
      h("p.quiet", !sounds.length ? "Sounds appear here once takes are recorded." : [h("span.tag.person", "Green"), " was named by a person. Dashed is the machine's guess. Tap one to hear it."]));
  }

  async function change(element, path, values, message) {
    await post(`sounds/${path}`, values);
    await load();
    element.close();
    say(message);
  }

  function open(sound) {
    const name = ipaInput({ id: "name", value: sound.named ? sound.label : sound.ipa, maxLength: 100, required: true });
    const rename = (labels, name, message) => change(element, "name", { labels, name }, message);
    const others = sounds.filter((other) => other !== sound && other.sampled).sort((a, b) => (b.vowel === sound.vowel) - (a.vowel === sound.vowel));
    const partner = select(others.map((other) => [other.label, titleOf(other)]), { id: "partner" });

    function merge() {
      const other = others.find(({ label }) => label === partner.value);
      const shared = other.named && !sound.named && name.value === sound.ipa ? other.label : name.value.trim();
      if (!shared) throw new Error("Type the name that both will bear.");
      return rename([sound.label, other.label], shared, `Merged as ${shared}.`);
    }

    const element = dialog(titleOf(sound),
      h("p", count(sound.tokens, can_name ? "token" : "frame"), sound.clusters > 1 && `, merged from ${sound.clusters} clusters`),
      examples(sound),
      can_name && sound.sampled > 0 && [
        form("row", () => rename([sound.label], name.value, `Every token is now ${name.value}.`), field("Name for all its tokens", name, "grow"), submit("Name")),
        picker(name, { replacing: true }),
        others.length > 0 && form("row", merge, field("The same sound as", partner, "grow"), submit("Merge", "")),
        h("div.row",
          button("Split in two…", () => split(sound, element)),
          sound.named && button("Remove the name", () => rename([sound.label], "", "The name is removed, with its merge or split."))),
      ]);
    element.querySelector(".play")?.click();
  }

  async function split(sound, before) {
    const { halves } = await get("sounds/halves", { label: sound.label });
    const stem = sound.named ? sound.label : sound.ipa;
    const names = halves.map((_, place) => ipaInput({ id: `half-${place}`, value: place ? "" : stem, maxLength: 100, required: true }));
    const all = halves[0].sampled + halves[1].sampled;
    const save = () => change(element, "split", { label: sound.label, names: names.map((name) => name.value) }, "Split.");
    before.close();
    const element = dialog(`Split ${titleOf(sound)}`, form("stack", save,
      halves.map((half, place) => card(`${Math.round((100 * half.sampled) / all)}% of its tokens`, examples(half), field("Name", names[place]), picker(names[place], { replacing: true }))),
      submit("Split")));
  }

  function update({ catching_up }) {
    if (busy && !catching_up) load().catch(() => {});
    busy = catching_up;
    report.update();
  }

  await Promise.all([load(), report.load()]);
  return { element: h("div.cards", card("Vowel chart", chart), h("div.stack", lists, report.element)), update };
}
