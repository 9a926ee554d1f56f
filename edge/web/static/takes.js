// The list of takes, least certain first.

import { button, count, date, field, fill, form, h, length, reporting, select } from "./elements.js";
import { ipaInput, picker } from "./picker.js";
import { get, loadSetup } from "./server.js";

const ORDERS = [["doubt", "Least certain"], ["newest", "Newest"], ["oldest", "Oldest"]];
const TYPING_MS = 200;

/** The search outlasts the view, and gives a take its “next”. */
export const listed = { search: { gloss: "", speaker: "", phone: "", order: "doubt" }, numbers: [] };

export const titleOf = (take) => take.gloss || take.source || `Take ${take.number}`;

export function aboutTake(take) {
  const when = take.started && `${date(take.started)}${take.date_trusted ? "" : " (?)"}`;
  return [`#${take.number}`, take.speakers.join(", ") || "no speaker", length(take.duration_s), when].filter(Boolean).join(" · ");
}

function verdict({ glance }) {
  if (!glance) return h("span.quiet", "analysing");
  if (glance.certainty === null) return glance.checked ? h("span.tag.person", "checked") : h("span.tag.plain", "no speech");
  return h(glance.certainty < 0.4 ? "span.tag" : "span.tag.plain", `${Math.round(100 * glance.certainty)}% sure`);
}

function row(take) {
  const phones = take.form ? [[take.form, true]] : take.glance?.opening ?? [];
  return h("li", h("a", { href: `#take/${take.number}`, "data-key": take.number },
    h("b", { dir: "auto" }, titleOf(take), take.clipped > 0 && [" ", h("span.tag", "clipped")], take.gaps.length > 0 && [" ", h("span.tag", "gap")]),
    h("span.verdict", verdict(take)),
    h("span.ipa", phones.map(([label, byPerson]) => h(byPerson ? "span.person" : "span", label))),
    h("span.quiet", aboutTake(take))));
}

export async function takesView() {
  const { search } = listed;
  const [rows, summary] = [h("ul.takes"), h("p.quiet", { role: "status" })];
  const more = button("Show more", () => load(takes.length));
  let takes = [], asked = 0, unsettled = false, timer;

  async function load(skip = 0) {
    const own = ++asked;
    const found = await get("takes", { ...search, skip });
    if (own !== asked) return;
    takes = [...takes.slice(0, skip), ...found.takes];
    listed.numbers = takes.map((take) => take.number);
    unsettled = !skip && (found.waiting > 0 || takes.some((take) => !take.glance));
    more.hidden = takes.length >= found.count;
    const lag = found.problem ?? (found.waiting ? `The search has ${count(found.waiting, "take")} to catch up with.` : "");
    fill(summary, `${count(found.count, "take")}. `, h("span.tag.person", "Green"), ` is a person's work; the rest is the machine's guess. ${lag}`);
    fill(rows, takes.map(row));
  }

  const bound = (name) => ({
    id: `find-${name}`,
    value: search[name],
    oninput: (event) => {
      search[name] = event.target.value;
      clearTimeout(timer);
      timer = setTimeout(reporting(() => load()), TYPING_MS);
    },
  });

  const [{ speakers }] = await Promise.all([loadSetup(), load()]);
  const phone = ipaInput(bound("phone"));
  const controls = form("search", () => load(),
    field("Gloss or number", h("input", { type: "search", ...bound("gloss") })),
    field("Phone", phone),
    field("Speaker", select([["", "Anyone"], ...speakers.map(({ name }) => [name, name])], bound("speaker"))),
    field("First", select(ORDERS, bound("order"))));
  const update = (state) => {
    if (unsettled && !state.recording) load().catch(() => {});
    unsettled &&= state.recording;
  };
  return { element: h("div", controls, picker(phone), summary, rows, h("div.row.centred", more)), update };
}
