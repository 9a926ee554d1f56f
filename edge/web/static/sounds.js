// The language's sounds: hearing, naming, merging and splitting them.

import { vowelChart } from "./chart.js";
import { button, card, count, dialog, field, fill, form, h, onChange, say, select, submit } from "./elements.js";
import { ipaInput, picker } from "./picker.js";
import { play } from "./player.js";
import { reportCard } from "./report.js";
import { following, get, post } from "./server.js";

const FEWEST_TOKENS = 3, LEAST_SHARE = 0.002; // of a sound that is not rare

const compact = new Intl.NumberFormat("en", { notation: "compact" });
const titleOf = (sound) => (sound.named ? sound.label : `${sound.label}${sound.ipa && `, like [${sound.ipa}]`}`);

function examples({ examples, formants_hz }) {
  const hear = ([take, start_s, end_s], place) =>
    button(`${place + 1}`, () => play(take, Math.max(0, start_s - 0.03), end_s + 0.03), "play", { "aria-label": `Hear example ${place + 1}, from take ${take}` });
  const takes = [...new Set(examples.map(([take]) => take))].map((take) => [" ", h("a", { href: `#take/${take}` }, `#${take}`)]);
  return [
    h("div.row.groups", examples.map(hear)),
    h("p.quiet", formants_hz && `F1 ${formants_hz[0]} Hz, F2 ${formants_hz[1]} Hz. `, takes.length ? ["From", takes] : "Only teammates' takes have it."),
  ];
}

export async function soundsView() {
  const [chart, lists, report] = [h("div.stack"), h("div.stack"), reportCard()];
  let sounds, by_paper;

  const size = (sound) => count(sound.tokens, by_paper ? "frame" : "token");
  const tile = (sound) => h("li", h(sound.named ? "button.person" : "button",
    { onclick: () => open(sound), "data-key": sound.label, title: `${titleOf(sound)}: ${size(sound)}` },
    h("span.ipa", sound.named ? sound.label : sound.ipa || sound.label.slice(0, 4)),
    h("small", sound.named || by_paper ? "" : `${sound.label} · `, compact.format(sound.tokens))));

  const draw = onChange(() => {
    const fewest = Math.max(FEWEST_TOKENS, LEAST_SHARE * sounds.reduce((sum, sound) => sum + sound.tokens, 0));
    const common = sounds.filter((sound) => sound.named || sound.tokens >= Math.min(fewest, sounds[0].tokens));
    const rare = sounds.filter((sound) => !common.includes(sound));
    const kinds = [["Vowels", common.filter((sound) => sound.vowel)], ["Consonants", common.filter((sound) => !sound.vowel)]];
    const groups = by_paper ? [["Clusters", common]] : kinds;
    fill(lists,
      groups.map(([title, own]) => own.length > 0 && card(title, h("ul.sounds", own.map(tile)))),
      rare.length > 0 && h("details.card", { open: lists.querySelector("details")?.open }, h("summary", count(rare.length, "rare sound")), h("ul.sounds", rare.map(tile))));
    const legend = [h("span.tag.person", "Green"), " was named by a person. Dashed is a guess, listed with its cluster and token count. Tap one to hear and name it."];
    fill(chart, vowelChart(common.filter((sound) => sound.vowel && sound.formants_hz), open),
      h("p.quiet", sounds.length ? legend : "Sounds appear here once takes are recorded."));
  });

  async function load() {
    ({ sounds, by_paper } = await get("sounds"));
    draw(sounds);
  }

  async function change(element, path, values, message) {
    await post(`sounds/${path}`, values).finally(load);
    element.close();
    say(message);
  }

  function open(sound) {
    const name = ipaInput({ id: "name", value: sound.named ? sound.label : sound.ipa, maxLength: 100, required: true });
    const rename = (chosen, name, message) =>
      change(element, "name", { labels: chosen.map((own) => own.label), heard: chosen.map((own) => own.examples[0]), name }, message);
    const others = sounds.filter((other) => other !== sound && other.sampled).sort((a, b) => (b.vowel === sound.vowel) - (a.vowel === sound.vowel));
    const partner = select(others.map((other) => [other.label, titleOf(other)]), { id: "partner" });

    function merge() {
      const other = others.find(({ label }) => label === partner.value);
      const shared = other.named && !sound.named && name.value === sound.ipa ? other.label : name.value.trim();
      if (!shared) throw new Error("Type the name that both will bear.");
      return rename([sound, other], shared, `Merged as ${shared}.`);
    }

    const element = dialog(titleOf(sound),
      h("p", size(sound), sound.clusters > 1 && `, merged from ${sound.clusters} clusters`),
      examples(sound),
      sound.sampled > 0 && [
        form("row", () => rename([sound], name.value, `Every token is now ${name.value}.`), field("Name for all its tokens", name, "grow"), submit("Name")),
        picker(name, { replacing: true }),
        others.length > 0 && form("row", merge, field("The same sound as", partner, "grow"), submit("Merge", "")),
        h("div.row",
          !by_paper && button("Split in two…", () => split(sound, element)),
          sound.named && button("Remove the name", () => rename([sound], "", "The name is removed, with its merge or split."))),
      ]);
    element.querySelector(".play")?.click();
  }

  async function split(sound, before) {
    const { halves } = await get("sounds/halves", { label: sound.label });
    const stem = sound.named ? sound.label : sound.ipa;
    const names = halves.map((_, place) => ipaInput({ id: `half-${place}`, value: place ? "" : stem, maxLength: 100, required: true }));
    const all = halves[0].sampled + halves[1].sampled;
    const save = () => change(element, "split", { label: sound.label, heard: [halves[0].examples[0]], names: names.map((name) => name.value) }, "Split.");
    before.close();
    const element = dialog(`Split ${titleOf(sound)}`, form("stack", save,
      halves.map((half, place) => card(`${Math.round((100 * half.sampled) / all)}% of its tokens`, examples(half), field("Name", names[place]), picker(names[place], { replacing: true }))),
      submit("Split")));
  }

  const follow = following(load);
  const update = (state) => (report.update(), state.recording || follow(state));
  await Promise.all([load(), report.load()]);
  return { element: h("div.cards.inventory", card("Vowel chart", chart), lists, report.element), update };
}
