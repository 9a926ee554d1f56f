// Before recording: the microphone, the speakers and their consent, the prompts and the time.

import { button, card, check, confirmed, count, date, field, fill, form, h, length, onChange, say, select, submit } from "./elements.js";
import { meter } from "./meter.js";
import { following, inTurn, loadSetup, post, recorder, upload } from "./server.js";

const CONSENT = [["none", "Share nothing"], ["results", "Share results, not sound"], ["audio", "Share results and sound"]];

export async function setupView() {
  const [level, cards, gain, people, lists, time] = [meter(), ...Array.from({ length: 5 }, () => h("div.stack"))];
  const name = h("input", { id: "new-speaker", required: true, maxLength: 200, autocomplete: "off" });
  const consent = select(CONSENT, { id: "new-consent" });
  const file = h("input", { type: "file", id: "prompt-file", onchange: loadList });

  const turn = inTurn();

  async function change(path, values) {
    try {
      return await post(path, values);
    } finally {
      await refresh();
    }
  }

  async function refresh() {
    await Promise.all([loadSetup(), recorder.poll()]);
    drawPeople(recorder.state.session.speakers);
    update(recorder.state);
  }

  const speak = (who, on) => turn(() => {
    const others = recorder.state.session.speakers.filter((other) => other !== who);
    return change("speaking", { speakers: on ? [...others, who] : others });
  });

  async function add() {
    const added = await post("speakers", { name: name.value, consent: consent.value, new: true });
    [name.value, consent.value] = ["", "none"];
    await speak(added.name, true);
  }

  async function setConsent(speaker, wanted) {
    const rank = (level) => CONSENT.findIndex(([key]) => key === level);
    const warning = "The next sync removes what is no longer allowed from the hub, for the whole team. The takes stay here.";
    const sharing = `${CONSENT[rank(wanted)][1]}: this holds for the ${count(speaker.takes, "take")} already made, too. The next sync may send them.`;
    const question = rank(wanted) < rank(speaker.consent)
      ? [`Withdraw the consent of ${speaker.name}?`, warning, "Withdraw"]
      : [`Has ${speaker.name} agreed?`, sharing, "They have agreed"];
    if (speaker.takes && !(await confirmed(...question))) return refresh();
    await change("speakers", { name: speaker.name, consent: wanted });
  }

  async function erase({ name, takes }) {
    const warning = `This erases ${count(takes, "take")} for good, here and at the hub.`;
    if (await confirmed(`Erase ${name}?`, warning, `Erase ${name}`)) await change("speakers/erase", { name, takes });
  }

  async function loadList() {
    const [chosen] = file.files;
    if (!chosen) return;
    try {
      const loaded = await upload("prompts", chosen);
      say(`Loaded ${count(loaded.prompts, "prompt")}.`);
      await (recorder.state.recording ? refresh() : change("prompts/choose", { name: loaded.name }));
    } finally {
      file.value = "";
    }
  }

  async function removeList(name) {
    if (await confirmed(`Remove “${name}”?`, "Its takes are kept.", "Remove the list")) await change("prompts/remove", { name });
  }

  async function setTime() {
    const { corrected } = await change("clock", { unix_s: Date.now() / 1000 });
    say(`The time is set${corrected ? `, and the date of ${count(corrected, "take")} corrected` : ""}.`);
  }

  function drawPeople(speaking) {
    fill(people, recorder.setup.speakers.map((speaker) => {
      const { name, consent, takes, seconds } = speaker;
      const key = (what) => ({ "data-key": `${what} ${name}`, "aria-label": `${what} ${name}` });
      const who = h("div", h("b", h("bdi", name)), h("span.quiet", ` · ${count(takes, "take")}, ${length(seconds)}`));
      return h("div.speaker",
        check(who, { ...key("Speaking:"), checked: speaking.includes(name), onchange: (event) => speak(name, event.target.checked) }),
        h("div.row",
          h("label.grow", select(CONSENT, { ...key("Consent of"), value: consent, onchange: (event) => setConsent(speaker, event.target.value) })),
          button("Erase", () => erase(speaker), "danger", key("Erase"))));
    }));
  }

  const drawCards = onChange((found, device, format) => {
    const options = found.some(([own]) => own === device) ? found : [[device ?? "", device ?? "None yet"], ...found];
    const onchange = (event) => change("microphone", { device: event.target.value });
    fill(cards,
      h("div.row", field("Microphone", select(options, { value: device ?? "", "data-key": "card", onchange }), "grow"), button("Look again", refresh)),
      format && h("p.quiet", `${format[0] / 1000} kHz, ${8 * format[2]} bits, ${format[1] > 1 ? "stereo" : "mono"}`));
  });

  const drawGain = onChange((value, device) => {
    const onchange = (event) => post("microphone", { gain: event.target.valueAsNumber });
    if (value === null) fill(gain, device && h("p.quiet", "This card has no gain control. Use its knob, or move the microphone."));
    else fill(gain, field(`Gain: ${value}%`, h("input", { type: "range", min: 0, max: 100, step: 2, value, "data-key": "gain", onchange })));
  });

  const drawLists = onChange((known, chosen) => {
    const options = [["", "None: record freely"], ...Object.entries(known).map(([name, size]) => [name, `${name} (${size})`])];
    const onchange = (event) => change("prompts/choose", { name: event.target.value || null });
    fill(lists, h("div.row",
      field("List in use", select(options, { id: "list", value: chosen ?? "", "data-key": "list", onchange }), "grow"),
      chosen && button("Remove", () => removeList(chosen))));
  });

  const drawTime = onChange(({ unix_s, trusted }) => {
    const off_s = Math.abs(unix_s - Date.now() / 1000);
    const verdict = !trusted ? "It may be wrong." : off_s > 60 ? "This phone disagrees." : "This phone agrees.";
    fill(time, h("p", `The recorder's time is ${date(unix_s)}. ${verdict}`), h("div.row", button("Take the time from this phone", setTime)));
  });

  const [followPeople, followOthers] = [onChange(drawPeople), following(loadSetup)];

  function update(state) {
    level.update(state);
    drawCards(recorder.setup.microphones, state.device, state.format);
    drawGain(state.gain, state.device);
    followOthers(state);
    followPeople(state.session.speakers, recorder.setup.speakers);
    drawLists(recorder.setup.lists, state.session.prompts);
    drawTime(recorder.setup.clock);
  }

  await loadSetup();
  const element = h("div.cards",
    h("div.stack",
      card("Level", cards, level.element, gain, h("p.quiet", "Loud speech should reach the pale green part, and never the red.")),
      card("Speakers", h("p.quiet", "Tick everyone who will be heard, yourself too. The strictest consent applies to a take."), people,
        form("stack", add, field("New speaker", name), h("div.row", field("Their consent", consent, "grow"), submit("Add"))))),
    h("div.stack",
      card("Prompts", lists, field("Load a spreadsheet with a gloss column, and form and note if you like", file)),
      card("Time", time),
      h("a.button.main", { href: "#record" }, "Go on to record")));
  return { element, update, poll_ms: 150 };
}
