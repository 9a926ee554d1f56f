// One take: hearing it, and correcting its tiers.

import { middle, moved, relabelled } from "./corrections.js";
import { takeDetails } from "./details.js";
import { segmentEditor } from "./editor.js";
import { button, count, fill, h, isTyping, reporting, say } from "./elements.js";
import { LONGEST_S, play, player } from "./player.js";
import { PROMPTLY_S, following, get, inTurn, loadSetup, post } from "./server.js";
import { aboutTake, takeAfter, titleOf } from "./takes.js";
import { cellsOf, holds, timeline } from "./timeline.js";

const PIXELS_PER_S = 330, NARROWEST_S = 0.2;

export async function takeView(argument) {
  const number = Number(argument);
  const path = `takes/${number}`;
  let from_s = 0, span_s = Math.min(LONGEST_S, innerWidth / PIXELS_PER_S), width = 0;
  let chosen = null, passed = [], playingOn = false, turning = false;
  const made = [], undone = []; // the ids of this page's edits
  let [take, { doubts }, next] = await Promise.all([get(path, { start: 0, end: LONGEST_S / 2 }), get(`${path}/doubts`), takeAfter(number), loadSetup()]);

  // Every tap waits its turn, so that it works on the tiers and the choice as the last one left them.
  // It first saves a label that was typed.
  const turn = inTurn();
  const tap = (action) => (...values) => turn(async () => (await saveTyped(), action(...values)));

  const cellsIn = (name) => cellsOf(take.tiers.find(([own]) => own === name)?.[1] ?? [], from_s, from_s + span_s);
  const cellAt = (offset = 0) => {
    const cells = chosen ? cellsIn(chosen.tier) : [];
    const place = cells.findIndex((cell) => holds(cell, chosen.at_s));
    return place < 0 ? undefined : cells[place + offset];
  };

  async function look(start_s = from_s, wanted_s = span_s) {
    const span = Math.max(0.001, Math.min(Math.max(wanted_s, NARROWEST_S), LONGEST_S, take.duration_s));
    const start = Math.max(0, Math.min(start_s, take.duration_s - span));
    width = strip.width();
    const columns = Math.min(1200, Math.round(width * Math.min(devicePixelRatio, 2))) || 1;
    const window = { start, end: start + span };
    const [tiers, picture] = await Promise.all([get(path, window), get(`${path}/picture`, { ...window, columns })]);
    [take, from_s, span_s] = [tiers, start, span];
    strip.drawSound([from_s, span_s], picture, take.pitch);
    Object.assign(position, { max: take.duration_s - span_s, value: from_s });
    whole.hidden = take.duration_s - span_s < 0.001;
    draw();
  }

  async function reload() {
    const now = await get(path, { start: from_s, end: from_s + span_s });
    if (JSON.stringify(now) === JSON.stringify(take)) return;
    take = now;
    draw();
  }

  function draw() {
    const cell = cellAt();
    fill(heading, h("h1", { dir: "auto" }, titleOf(take)), h("div.quiet", aboutTake(take), !take.analysed && " · not analysed yet"));
    [undoButton.disabled, redoButton.hidden] = [!take.last_edit, !undone.length];
    strip.drawTiers(take, chosen);
    strip.drawChosen(cell);
    editor.draw(chosen?.tier, cell, cellAt(1), cell?.[2] && chosen.tier === take.main && take.segments.find((own) => holds(own, middle(cell))));
    details.show(take);
  }

  async function choose(tier, at_s) {
    chosen = { tier, at_s };
    const cell = cellAt();
    const cut = cell?.[2] && cell[1] - cell[0] < span_s && (cell[0] < from_s || cell[1] > from_s + span_s);
    if (!cell || cut) await look(at_s - span_s / 2);
    else draw();
    if (cellAt()) hearChosen();
  }

  async function edit(tier, spans, at_s) {
    const { typed } = editor;
    const marks = spans.map(([start_s, end_s, label]) => [tier, start_s, Math.min(end_s, take.duration_s), label]);
    const { edit: id, note } = await post(`${path}/marks`, { marks, seen: take.seen }, PROMPTLY_S).catch(async (error) => {
      if (error.conflict) await reload();
      throw error;
    });
    made.push(id);
    undone.length = 0;
    if (editor.typed === typed) editor.typed = null;
    if (at_s !== undefined) chosen.at_s = at_s;
    if (note) say(note);
    await reload();
  }

  function correct(correction) {
    if (!cellAt()) throw new Error("Choose a segment first.");
    const { spans, at_s } = correction({ before: cellAt(-1), cell: cellAt(), after: cellAt(1), duration_s: take.duration_s });
    return edit(chosen.tier, spans, at_s);
  }

  const saveTyped = () => editor.typed !== null && correct(relabelled(editor.typed));
  const confirmChosen = () => cellAt() && correct(relabelled(editor.typed ?? cellAt()[2]));

  function confirmAll() {
    const guesses = cellsIn(take.main).filter((cell) => cell[2] && !cell[3]);
    if (!guesses.length) throw new Error("Nothing in view is unchecked.");
    return edit(take.main, guesses);
  }

  /** Undo or redo an edit, and show where it lies. */
  async function turnBack(verb, id, from, to) {
    if (!id) return;
    const { edit: now, count: marks, first } = await post(`${path}/${verb}`, { edit: id }, PROMPTLY_S);
    from.pop();
    to.push(now);
    await look(first[2] < from_s || first[1] > from_s + span_s ? middle(first.slice(1)) - span_s / 2 : from_s);
    say(`${verb === "undo" ? "Undone" : "Redone"}: ${marks > 2 ? `${count(marks, "label")} from` : `${first[3] || "silence"} at`} ${first[1].toFixed(2)} s.`);
  }

  const undo = tap(() => turnBack("undo", made.at(-1) ?? take.last_edit, made, undone));
  const redo = tap(() => turnBack("redo", undone.at(-1), undone, made));

  const nextDoubt = tap(async () => {
    ({ doubts } = await get(`${path}/doubts`));
    if (doubts.every((at_s) => passed.includes(at_s))) passed = [];
    const at_s = doubts.find((own) => !passed.includes(own));
    if (at_s === undefined) return say("No doubts are left in this take.");
    passed.push(at_s);
    await choose(take.main, at_s);
  });

  const step = tap((by) => {
    const cell = cellAt();
    if (!cell) return choose(take.main, middle(cellsIn(take.main).find((own) => own[2]) ?? [from_s, from_s]));
    const at_s = cellAt(by) ? middle(cellAt(by)) : by > 0 ? cell[1] + 0.001 : cell[0] - 0.001;
    if (at_s > 0 && at_s < take.duration_s) return choose(chosen.tier, at_s);
  });

  const zoom = tap((by) => look((cellAt() ? chosen.at_s : from_s + span_s / 2) - (span_s * by) / 2, span_s * by));
  const lookFrom = tap(look);

  function hear(start_s, end_s, ended = null) {
    playingOn = Boolean(ended);
    return reporting(play)(number, start_s, end_s, ended);
  }

  const hearChosen = () => hear(cellAt()[0], cellAt()[1]);
  const hearView = () => (player.paused ? hear(from_s, from_s + span_s) : player.pause());

  function hearOn() {
    const began_s = from_s;
    return playingOn && !player.paused ? player.pause() : hear(from_s, take.duration_s, () => lookFrom(began_s));
  }

  function reached(at_s) {
    hearOnButton.textContent = playingOn && !player.paused ? "Pause" : "Play on";
    if (!playingOn || turning || player.paused || at_s < from_s + span_s) return;
    turning = true;
    lookFrom(at_s).catch(() => player.pause()).then(() => (turning = false));
  }

  function key(event) {
    const undoing = event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey) && !event.target.closest("input");
    const action = undoing ? (event.shiftKey ? redo : undo) : !isTyping(event) && {
      ArrowLeft: () => step(-1), ArrowRight: () => step(1), d: nextDoubt, p: hearView, P: hearOn, "+": () => zoom(0.5), "-": () => zoom(2),
      e: () => document.getElementById("label")?.select(),
      c: () => turn(confirmChosen),
      n: () => next && (location.hash = `take/${next}`),
    }[event.key];
    if (action) return event.preventDefault(), action();
  }

  async function shown() {
    const speech = take.tiers.find(([name]) => name === take.main)?.[1] ?? [];
    const [first_s, last_s] = speech.length ? [speech[0][0] - 0.1, speech.at(-1)[1] + 0.1] : [0, take.duration_s];
    if (take.duration_s < LONGEST_S / 2 && last_s - first_s < 1.5 * span_s) return look(first_s, last_s - first_s);
    if (doubts.length) [chosen, passed] = [{ tier: take.main, at_s: doubts[0] }, [doubts[0]]];
    await look(doubts.length ? doubts[0] - span_s / 2 : first_s);
  }

  // While a label is typed the tiers stay as they were seen, so that saving it cannot cover someone's work unawares.
  const update = following(() => turn(async () => {
    const { analysed } = take;
    if (editor.typed === null && width) await reload();
    if (take.analysed !== analysed) await look();
  }));

  const strip = timeline({ choose: tap(choose), pan: tap((by_s) => look(from_s + by_s)), move: tap((...how) => correct(moved(...how))), reached });
  const editor = segmentEditor({
    correct: tap(correct),
    save: () => turn(confirmChosen).then(() => strip.element.querySelector("[aria-current=true]")?.focus({ preventScroll: true })),
    hear: hearChosen,
    confirmAll: tap(confirmAll),
  });
  const details = takeDetails(take, {
    exclude: tap((span, label) => edit("excluded", [[...span, label]])),
    reload: tap(reload),
    span: () => cellAt()?.slice(0, 2),
  });
  const heading = h("div.grow.title");
  const position = h("input.grow", { type: "range", step: "any", "aria-label": "Place in the take", onchange: () => lookFrom(position.valueAsNumber) });
  const hearOnButton = button("Play on", hearOn, "", { id: "play-on" });
  const whole = h("div.row.middle.whole", position, hearOnButton);
  const [undoButton, redoButton] = [button("Undo", undo, "", { id: "undo" }), button("Redo", redo)];
  const tools = h("div.row.tools",
    button("", hearView, "play.main", { "aria-label": "Hear what is in view" }),
    button("–", () => zoom(2), "", { "aria-label": "Zoom out" }),
    button("+", () => zoom(0.5), "", { "aria-label": "Zoom in" }),
    button("Doubt ›", nextDoubt, "", { "aria-label": "Next doubt" }),
    undoButton, redoButton, whole);
  return {
    element: h("div.stack",
      h("div.row.middle", heading, next && h("a.button", { href: `#take/${next}` }, "Next take")),
      strip.element, tools, h("div.cards", editor.element, details.element)),
    shown: reporting(() => turn(shown)),
    key: reporting(key),
    resized: reporting(() => strip.width() !== width && lookFrom()),
    update,
    unsaved: () => editor.typed !== null || details.unsaved(),
    save: async (options) => (await turn(saveTyped), details.save(options)),
  };
}
