// Recording, freely or one prompt at a time.

import { button, count, dialog, field, fill, h, isTyping, length, onChange, reporting } from "./elements.js";
import { live } from "./live.js";
import { meter } from "./meter.js";
import { PROMPTLY_S, get, inTurn, post, recorder } from "./server.js";

const MOST_LISTED = 200, LISTED_BEFORE = 50;

export function recordView() {
  const [level, strip, prompt, who, saved] = [meter(), live(), h("div.prompt", { "aria-live": "polite" }), h("p.centred"), h("span")];
  const gloss = h("input", { id: "gloss", maxLength: 2000, placeholder: "A story, a word, a topic", autocomplete: "off" });
  const big = h("button", { id: "record", onclick: toggle }, "Record");
  const back = button("‹ Back", () => step(-1), "", { id: "back" });
  const next = button("Next ›", () => step(1), "", { id: "next" });
  const again = button("Retake", () => act("retake"), "", { id: "retake" });
  const list = button("All prompts", choose);
  const extras = h("div.row.centred", again, list);
  const turn = inTurn();

  /** Each tap sees what the last one did. */
  function act(path, values = () => ({})) {
    return turn(async () => {
      const result = await post(path, values(), PROMPTLY_S);
      await recorder.poll();
      return result;
    });
  }

  async function toggle() {
    const recording = !recorder.state.recording;
    const take = (await act("record", () => ({ recording, gloss: gloss.value }))).saved;
    fill(saved, take && [h("br"), h("a", { href: `#take/${take.number}` }, `Take ${take.number}`), ` is saved: ${length(take.duration_s)}${take.clipped ? ", with clipping" : ""}.`]);
  }

  const step = (by) => act("place", () => ({ place: recorder.state.session.place + by }));

  async function choose() {
    const { prompts } = await get("prompts", { name: recorder.state.session.prompts });
    const [rows, { place: now }] = [h("div.stack.prompts"), recorder.state.session];
    const all = prompts.map(([gloss, takes], place) => ({ gloss, takes, place }));
    const go = (place) => (element.close(), act("place", () => ({ place })));
    const row = ({ gloss, takes, place }) =>
      button([`${place + 1}. `, h("bdi.grow", gloss), takes > 0 && h("span.tag.person", count(takes, "take"))], () => go(place), "", { "aria-current": place === now });

    function draw(text) {
      const found = text ? all.filter(({ gloss, place }) => `${place + 1}` === text || gloss.toLowerCase().includes(text)) : all.slice(Math.max(0, now - LISTED_BEFORE));
      const some = found.length > MOST_LISTED || (!text && found.length < all.length);
      fill(rows, found.slice(0, MOST_LISTED).map(row), some && h("p.quiet", "Find the others by gloss or number."));
    }

    const find = h("input", { type: "search", oninput: () => draw(find.value.trim().toLowerCase()) });
    const missing = all.find(({ takes }) => !takes);
    const element = dialog("Go to a prompt", h("div.row", field("Gloss or number", find, "grow"), missing && button("First with no take", () => go(missing.place))), rows);
    draw("");
    rows.querySelector("[aria-current=true]")?.scrollIntoView({ block: "center" });
  }

  const drawPrompt = onChange(({ prompts, length, place, prompt: own }) => {
    for (const control of [back, next, extras]) control.hidden = !prompts;
    [back.disabled, next.disabled, again.disabled] = [place === 0, !own, !own];
    if (!prompts) fill(prompt, field("What is this take about?", gloss), h("p.quiet", h("a", { href: "#setup" }, "Or load a prompt list")));
    else if (!own) fill(prompt, h("h1.long", "That was the last prompt"), h("p.quiet", prompts));
    else {
      fill(prompt,
        h("p.quiet", `${place + 1} of ${length}`, own.takes > 0 && [" ", h("span.tag.person", count(own.takes, "take"))]),
        h(own.gloss.length > 24 ? "h1.long" : "h1", { dir: "auto" }, own.gloss),
        own.form && h("p.ipa", own.form),
        own.note && h("p.quiet", own.note));
    }
  });

  const drawWho = onChange((speakers, take, hurried) => {
    const names = h("a", { href: "#setup" }, speakers.join(", ") || "Nobody is named as the speaker");
    fill(who, take && h("b", `Take ${take} · `), speakers.length > 0 && "Speaking: ", names, take ? hurried && h("span.quiet", " · catching up") : saved);
  });

  function update(state) {
    level.update(state);
    strip.add(state.live);
    drawPrompt(state.session);
    drawWho(state.session.speakers, state.take, state.hurried);
    big.classList.toggle("on", state.recording);
    if (big.textContent !== (state.recording ? "Stop" : "Record")) big.textContent = state.recording ? "Stop" : "Record";
    gloss.disabled = state.recording;
  }

  function key(event) {
    const control = { " ": big, ArrowLeft: back, ArrowRight: next, PageUp: back, PageDown: next, r: again }[event.key];
    if (!control || isTyping(event) || (event.key === " " && event.target.closest("button"))) return;
    event.preventDefault();
    if (!event.repeat && control.offsetParent) control.click();
  }

  const element = h("div.stack", prompt, strip.element, level.element, h("div.transport", back, big, next), extras, who);
  return { element, update, key: reporting(key), shown: strip.draw, resized: strip.draw, live: true, poll_ms: 100 };
}
