// One take: hearing it, and correcting its tiers.

import { takeDetails } from "./details.js";
import { button, field, fill, form, h, isTyping, reporting, say, submit } from "./elements.js";
import { ipaInput, picker } from "./picker.js";
import { get, play, player, post } from "./server.js";
import { aboutTake, listed, titleOf } from "./takes.js";
import { STEP_S, cellsOf, holds, middle, timeline } from "./timeline.js";

const PIXELS_PER_S = 330, SPANS_S = [0.2, 20], SHORTEST_S = 0.005;

export async function takeView(argument) {
  const number = Number(argument);
  const path = `takes/${number}`;
  const strip = timeline({ choose, pan: (by_s) => look(from_s + by_s), move });
  const [heading, editor] = [h("div.grow.title"), h("section.card.stack", { id: "editor" })];
  const position = h("input", { type: "range", step: "any", "aria-label": "Place in the take", onchange: () => look(position.valueAsNumber) });
  const undoButton = button("Undo", undo, "", { id: "undo" });
  let from_s = 0, span_s = Math.min(SPANS_S[1], innerWidth / PIXELS_PER_S), width = 0;
  let chosen = null, looks = 0, queue = Promise.resolve(), passed = [];
  let [take, { doubts }] = await Promise.all([get(path, { start: 0, end: SPANS_S[1] / 2 }), get(`${path}/doubts`)]);

  const cellsIn = (name) => cellsOf(take.tiers.find(([own]) => own === name)?.[1] ?? [], from_s, from_s + span_s);
  const cellAt = (offset = 0) => {
    const cells = chosen ? cellsIn(chosen.tier) : [];
    const place = cells.findIndex((cell) => holds(cell, chosen.at_s));
    return place < 0 ? undefined : cells[place + offset];
  };

  async function look(start_s = from_s, wanted_s = span_s) {
    const span = Math.max(0.001, Math.min(Math.max(wanted_s, SPANS_S[0]), SPANS_S[1], take.duration_s));
    const start = Math.max(0, Math.min(start_s, take.duration_s - span));
    const [own, window] = [++looks, { start, end: start + span }];
    width = strip.width();
    const columns = Math.min(1200, Math.round(width * Math.min(devicePixelRatio, 2))) || 1;
    const [tiers, picture] = await Promise.all([get(path, window), get(`${path}/picture`, { ...window, columns })]);
    if (own !== looks) return;
    [take, from_s, span_s] = [tiers, start, span];
    strip.drawSound([from_s, span_s], picture, take.pitch);
    Object.assign(position, { max: take.duration_s - span_s, value: from_s, hidden: take.duration_s - span_s < 0.001 });
    draw();
  }

  async function reload() {
    take = await get(path, { start: from_s, end: from_s + span_s });
    draw();
  }

  function draw() {
    fill(heading, h("h1", { dir: "auto" }, titleOf(take)), h("div.quiet", aboutTake(take), !take.analysed && " · not analysed yet"));
    undoButton.disabled = !take.can_undo;
    strip.drawTiers(take, chosen);
    strip.drawChosen(cellAt());
    drawEditor();
  }

  async function choose(tier, at_s, { hear = true } = {}) {
    chosen = { tier, at_s };
    const cell = cellAt();
    const cut = cell?.[2] && cell[1] - cell[0] < span_s && (cell[0] < from_s || cell[1] > from_s + span_s);
    if (!cell || cut) await look(at_s - span_s / 2);
    else draw();
    if (hear && cellAt()) await hearChosen();
  }

  const focusChosen = () => strip.element.querySelector("[aria-current=true]")?.focus({ preventScroll: true });
  const hearChosen = () => play(number, ...cellAt());

  /** Edits run in turn, each worked out from the tiers as the last one left them. */
  function edit(marksOf) {
    const done = queue.then(async () => {
      try {
        const { note } = await post(`${path}/marks`, { marks: marksOf() });
        if (note) say(note);
      } finally {
        await reload();
      }
    });
    queue = done.catch(() => {});
    return done;
  }

  const mark = (start_s, end_s, label) => [chosen.tier, start_s, Math.min(end_s, take.duration_s), label];
  const relabel = (label) => edit(() => [mark(cellAt()[0], cellAt()[1], label)]);

  function move(side, by_s) {
    return edit(() => {
      const [cell, beside] = [cellAt(), cellAt(side ? 1 : -1)];
      const edge = side ? [cell[1], take.duration_s, ""] : [0, cell[0], ""];
      const [left, right] = side ? [cell, beside ?? edge] : [beside ?? edge, cell];
      const [least, most] = [left[0] + (left[2] ? SHORTEST_S : 0), right[1] - (right[2] ? SHORTEST_S : 0)];
      const at_s = Math.max(least, Math.min(most, Math.round((cell[side] + by_s) * 1000) / 1000));
      chosen.at_s = middle(side ? [cell[0], at_s] : [at_s, cell[1]]);
      // Of a silence, only what it gains is claimed: the rest was not looked at.
      const marks = [
        mark(left[2] ? left[0] : Math.min(at_s, left[1]), at_s, left[2]),
        mark(at_s, right[2] ? right[1] : Math.max(at_s, right[0]), right[2]),
      ].filter(([, start_s, end_s]) => end_s > start_s);
      if (!marks.length) throw new Error("Give the silence a label first.");
      return marks;
    });
  }

  const split = () => edit(() => {
    const [start_s, end_s, label] = cellAt();
    const at_s = Math.round(middle([start_s, end_s]) * 1000) / 1000;
    chosen.at_s = middle([start_s, at_s]);
    return [mark(start_s, at_s, label), mark(at_s, end_s, label)];
  });

  const join = () => edit(() => [mark(cellAt()[0], cellAt(1)[1], cellAt()[2])]);

  async function confirmAll() {
    await edit(() => {
      const guesses = cellsIn(take.main).filter((cell) => cell[2] && !cell[3]);
      if (!guesses.length) throw new Error("Nothing in view is unchecked.");
      return guesses.map(([start_s, end_s, label]) => [take.main, start_s, Math.min(end_s, take.duration_s), label]);
    });
  }

  async function undo() {
    await queue;
    await post(`${path}/undo`);
    await reload();
    say("Undone.");
  }

  async function nextDoubt() {
    await queue;
    ({ doubts } = await get(`${path}/doubts`));
    if (doubts.every((at_s) => passed.includes(at_s))) passed = [];
    const at_s = doubts.find((own) => !passed.includes(own));
    if (at_s === undefined) return say("No doubts are left in this take.");
    passed.push(at_s);
    await choose(take.main, at_s);
  }

  function step(by) {
    const cell = cellAt();
    if (!cell) return choose(take.main, middle(cellsIn(take.main).find((own) => own[2]) ?? [from_s, from_s]));
    const at_s = cellAt(by) ? middle(cellAt(by)) : by > 0 ? cell[1] + 0.001 : cell[0] - 0.001;
    if (at_s > 0 && at_s < take.duration_s) return choose(chosen.tier, at_s);
  }

  function drawEditor() {
    const cell = cellAt();
    const all = button("Confirm all in view", confirmAll);
    if (!cell) {
      const legend = [h("span.tag.person", "checked"), " by a person, a ", h("span.tag.plain", "guess"), " or a ", h("span.tag", "doubtful guess"), "."];
      return fill(editor, h("p", "Tap a segment to hear and correct it. A label is ", legend), h("div.row", all));
    }
    const [start_s, end_s, label, byPerson] = cell;
    const segment = chosen.tier === take.main && label && take.segments.find((own) => holds(own, middle(cell)));
    const source = !label ? "silence" : byPerson ? "checked" : `a guess${segment ? `, ${Math.round(100 * segment[2])}% sure` : ""}`;
    const save = submit(label && !byPerson ? "Confirm" : "Save");
    save.dataset.key = "save";
    const input = ipaInput({ id: "label", value: label, "data-key": "label", oninput: () => (save.textContent = "Save") });
    const nudge = (side, name) => [
      button("‹", () => move(side, -STEP_S), "", { "aria-label": `${name} earlier` }),
      h("span", name, h("br"), cell[side].toFixed(3)),
      button("›", () => move(side, STEP_S), "", { "aria-label": `${name} later` }),
    ];
    const keys = picker(input, { replacing: true, open: editor.querySelector(".picker")?.open });
    const others = (segment?.[3] ?? []).filter((phone) => phone !== label);
    fill(editor,
      form("row", () => relabel(input.value).then(focusChosen), field(`${chosen.tier}: ${source}`, input, "grow"), button("", hearChosen, "play.key", { "aria-label": "Hear" }), save),
      others.length > 0 && h("div.row.middle", h("span.quiet", "Or"), others.map((phone) => button(phone, () => relabel(phone), "key"))),
      keys,
      start_s < end_s && h("div.nudges", nudge(0, "Start"), nudge(1, "End")),
      h("div.row",
        button("Split", split, "", { disabled: !label || end_s - start_s < 2 * SHORTEST_S }),
        button("Join next", join, "", { disabled: !label || !cellAt(1)?.[2] }),
        button("Silence", () => relabel(""), "", { disabled: !label }),
        all));
  }

  const hearView = () => (player.paused ? play(number, from_s, from_s + span_s) : player.pause());
  const zoom = (by) => look((cellAt() ? chosen.at_s : from_s + span_s / 2) - (span_s * by) / 2, span_s * by);

  function key(event) {
    const undoing = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.target.closest("input");
    const action = undoing ? undo : !isTyping(event) && {
      ArrowLeft: () => step(-1), ArrowRight: () => step(1), d: nextDoubt, p: hearView, "+": () => zoom(0.5), "-": () => zoom(2),
      e: () => document.getElementById("label")?.select(),
      c: () => cellAt() && relabel(cellAt()[2]),
    }[event.key];
    if (action) return event.preventDefault(), action();
  }

  async function shown() {
    const speech = take.tiers.find(([name]) => name === take.main)?.[1] ?? [];
    const [first_s, last_s] = speech.length ? [speech[0][0] - 0.1, speech.at(-1)[1] + 0.1] : [0, take.duration_s];
    if (take.duration_s < SPANS_S[1] / 2 && last_s - first_s < 1.5 * span_s) return look(first_s, last_s - first_s);
    if (doubts.length) [chosen, passed] = [{ tier: take.main, at_s: doubts[0] }, [doubts[0]]];
    await look(doubts.length ? doubts[0] - span_s / 2 : first_s);
  }

  const following = listed.numbers.includes(number) && listed.numbers[listed.numbers.indexOf(number) + 1];
  const tools = h("div.row.tools",
    button("", hearView, "play.main", { "aria-label": "Hear what is in view" }),
    button("–", () => zoom(2), "", { "aria-label": "Zoom out" }),
    button("+", () => zoom(0.5), "", { "aria-label": "Zoom in" }),
    button("Doubt ›", nextDoubt, "", { "aria-label": "Next doubt" }),
    undoButton,
    position);
  const details = takeDetails(take, { edit, reload, span: () => cellAt()?.slice(0, 2) });
  const element = h("div.stack",
    h("div.row.middle", heading, following && h("a.button", { href: `#take/${following}` }, "Next take")),
    strip.element, tools, h("div.cards", editor, details));
  return {
    element,
    shown: reporting(shown),
    key: reporting(key),
    resized: reporting(() => strip.width() !== width && look()),
    update: reporting((state) => width && !take.analysed && !state.recording && look()),
  };
}
