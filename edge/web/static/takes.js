// The list of takes, least certain first.

import { button, count, date, field, fill, form, h, length, onChange, reporting, select } from "./elements.js";
import { ipaInput, picker } from "./picker.js";
import { following, get, loadSetup } from "./server.js";

const ORDERS = [["doubt", "Least certain"], ["newest", "Newest"], ["oldest", "Oldest"]];
const TYPING_MS = 200, PAGE = 40, MOST_LISTED = 2000;

/** The list outlasts the view, so that a person comes back to their place in it. */
const listed = { search: { gloss: "", speaker: "", phone: "", order: "doubt" }, most: PAGE, scrolled: 0, numbers: [] };

/** The number of the next take in the list, as it was ordered when the person left it. */
export async function takeAfter(number) {
  const { search, numbers } = listed;
  if (number === numbers.at(-1) && numbers.length < MOST_LISTED) {
    const { takes } = await get("takes", { ...search, most: Math.min(numbers.length + PAGE, MOST_LISTED) });
    numbers.push(...takes.map((take) => take.number).filter((other) => !numbers.includes(other)));
  }
  return numbers.includes(number) && numbers[numbers.indexOf(number) + 1];
}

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
  return h("li", h("a", { href: `#take/${take.number}`, "data-key": take.number, onclick: () => (listed.scrolled = scrollY) },
    h("b", { dir: "auto" }, titleOf(take), take.clipped > 0 && [" ", h("span.tag", "clipped")], take.gaps.length > 0 && [" ", h("span.tag", "gap")]),
    h("span.verdict", verdict(take)),
    h("span.ipa", phones.map(([label, byPerson]) => h(byPerson ? "span.person" : "span", label))),
    h("span.quiet", aboutTake(take))));
}

export async function takesView() {
  const { search } = listed;
  const [rows, summary] = [h("ul.takes"), h("p.quiet", { role: "status" })];
  const more = button("Show more", () => load(Math.min(listed.most + PAGE, MOST_LISTED)));
  const drawRows = onChange((takes) => fill(rows, takes.map(row)));
  let asked = 0, timer;

  async function load(most = listed.most) {
    const own = ++asked;
    const { takes, count: found, waiting, problem } = await get("takes", { ...search, most });
    if (own !== asked) return;
    Object.assign(listed, { most, numbers: takes.map((take) => take.number) });
    more.hidden = takes.length >= Math.min(found, MOST_LISTED);
    const lag = problem ?? (waiting ? `The search has ${count(waiting, "take")} to catch up with.` : "");
    const none = search.gloss || search.speaker || search.phone ? "No take matches. " : ["No takes yet. ", h("a", { href: "#record" }, "Record one"), ". "];
    fill(summary, found ? [`${count(found, "take")}. `, h("span.tag.person", "Green"), " is a person's work; the rest is the machine's guess. "] : none, lag);
    drawRows(takes);
  }

  const bound = (name) => ({
    id: `find-${name}`,
    value: search[name],
    oninput: (event) => {
      search[name] = event.target.value;
      clearTimeout(timer);
      timer = setTimeout(reporting(() => load(PAGE)), TYPING_MS);
    },
  });

  const [{ speakers }] = await Promise.all([loadSetup(), load()]);
  const phone = ipaInput(bound("phone"));
  const controls = form("search", () => load(PAGE),
    field("Gloss or number", h("input", { type: "search", ...bound("gloss") })),
    field("Phone", phone),
    field("Speaker", select([["", "Anyone"], ...speakers.map(({ name }) => [name, name])], bound("speaker"))),
    field("First", select(ORDERS, bound("order"))));
  function shown() {
    scrollTo(0, listed.scrolled);
    listed.scrolled = 0;
  }
  return { element: h("div", controls, picker(phone), summary, rows, h("div.row.centred", more)), update: following(load), shown };
}
