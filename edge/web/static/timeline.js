// A window on a take: waveform, spectrogram, pitch and tiers, with handles on the chosen interval.

import { middle } from "./corrections.js";
import { clock, fill, h, isName } from "./elements.js";
import { player } from "./player.js";
import { bytes } from "./server.js";
import { across, caption, cleared, shadeImage } from "./shades.js";

export const STEP_S = 0.005;
const DOUBTFUL = 0.2;
const LETTER_PIXELS = 6; // Of a minor tier. The middle of a label that does not fit would read as another label.
const phone = matchMedia("(max-width: 50rem)"); // has no room for empty tiers
const WAVE = 0.26, RULER = 15, TOP_HZ = 6000, PITCH_HZ = [50, 500];

/** A tier's intervals in the window, with its silences between them: [start, end, label, by a person]. */
export function cellsOf(tier, from_s, to_s) {
  const cells = [];
  let reached_s = from_s;
  for (const interval of [...tier, [to_s, to_s]]) {
    if (interval[0] > reached_s + 0.001) cells.push([reached_s, interval[0], "", false]);
    if (interval[2]) cells.push(interval);
    reached_s = Math.max(reached_s, interval[1]);
  }
  return cells;
}

export const holds = ([start_s, end_s], at_s) => (start_s <= at_s && at_s < end_s) || (start_s === end_s && at_s === start_s);

/** `on` has choose(tier, at_s), pan(by_s), move(side, by_s), and reached(at_s), which follows the sound as it is played. */
export function timeline(on) {
  const canvas = h("canvas", { role: "img", "aria-label": "Waveform and spectrogram" });
  const [marks, cursor, tiers] = [h("div"), h("div.cursor", { hidden: true }), h("div")];
  const picture = h("div.sound-picture", { onpointerdown: pan }, canvas, marks, cursor);
  const sheet = h("div", picture, tiers);
  let from_s = 0, span_s = 1, main;

  const seconds = (pixels) => (pixels / canvas.clientWidth) * span_s;

  function drag(event, moved, dropped) {
    const target = event.currentTarget;
    event.stopPropagation();
    target.setPointerCapture(event.pointerId);
    target.onpointermove = (now) => moved(now.clientX - event.clientX);
    return new Promise((resolve) => {
      target.onpointerup = target.onpointercancel = (now) => {
        target.onpointermove = null;
        resolve(now.type === "pointerup" ? dropped(now.clientX - event.clientX) : moved(0));
      };
    });
  }

  function pan(event) {
    const at_s = from_s + seconds(event.clientX - canvas.getBoundingClientRect().left);
    return drag(event, (pixels) => (sheet.style.translate = `${pixels}px`), async (pixels) => {
      try {
        await (Math.abs(pixels) < 6 ? on.choose(main, at_s) : on.pan(-seconds(pixels)));
      } finally {
        sheet.style.translate = "";
      }
    });
  }

  function handle(side, at_s) {
    const element = h(side ? "div.handle.end" : "div.handle.start", {
      role: "slider", tabIndex: 0, "aria-label": side ? "End" : "Start", "data-key": `handle ${side}`,
      "aria-valuenow": at_s, "aria-valuemin": from_s, "aria-valuemax": from_s + span_s, "aria-valuetext": `${at_s.toFixed(3)} s`,
      style: { left: across(at_s, at_s, from_s, span_s).left },
      onpointerdown: (event) => drag(event, (pixels) => (element.style.translate = `${pixels}px`), async (pixels) => {
        try {
          if (pixels) await on.move(side, seconds(pixels));
        } finally {
          element.style.translate = "";
        }
      }),
      onkeydown: (event) => {
        const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (steps) return event.preventDefault(), on.move(side, steps * (event.shiftKey ? 0.001 : STEP_S));
      },
    });
    return element;
  }

  function drawSound(window_s, { wave, shades, rows, top_hz }, pitch) {
    [from_s, span_s] = window_s;
    const { context, width, height } = cleared(canvas);
    const [extremes, top] = [bytes(wave), Math.round(RULER + WAVE * height)];
    const [x, half, columns] = [(at_s) => ((at_s - from_s) / span_s) * width, (top - RULER) / 2, extremes.length / 2];
    const shown = (rows * TOP_HZ) / top_hz;
    context.drawImage(shadeImage(bytes(shades), rows), 0, rows - shown, columns, shown, 0, top, width, height - top);
    context.fillStyle = "#111418";
    context.beginPath();
    for (let i = 0; i < columns; i++) context.lineTo((i * width) / columns, RULER + half * (2 - extremes[2 * i + 1] / 128) - 0.5);
    for (let i = columns; i--; ) context.lineTo((i * width) / columns, RULER + half * (2 - extremes[2 * i] / 128) + 0.5);
    context.fill();
    context.fillRect(0, top, width, 1);
    const tick_s = [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5].find((step) => (step / span_s) * width > 62) ?? 10;
    for (let tick = Math.ceil(from_s / tick_s); tick * tick_s < from_s + span_s; tick++) {
      const at_s = Math.round(tick * tick_s * 100) / 100;
      context.fillRect(x(at_s), 0, 1, RULER - 3);
      context.fillText(at_s < 60 ? `${at_s} s` : clock(at_s) + (at_s % 1).toFixed(2).slice(1).replace(/\.?0+$/, ""), x(at_s) + 3, 11);
    }
    const pitchY = (hz) => height - ((height - top) * Math.log(hz / PITCH_HZ[0])) / Math.log(PITCH_HZ[1] / PITCH_HZ[0]);
    context.beginPath();
    pitch.forEach(([at_s, hz], i) => context[at_s - pitch[i - 1]?.[0] < 0.015 ? "lineTo" : "moveTo"](x(at_s), pitchY(hz)));
    for (const [strokeStyle, lineWidth] of [["#fff", 4.5], ["#0a5cd6", 2.2]]) Object.assign(context, { strokeStyle, lineWidth, lineCap: "round" }).stroke();
    for (const khz of [1, 3, 5]) caption(context, `${khz} kHz`, 3, height - ((height - top) * 1000 * khz) / TOP_HZ + 4);
    context.textAlign = "right";
    for (const hz of pitch.length ? [100, 200, 400] : []) caption(context, `${hz} Hz`, width - 3, pitchY(hz) + 4, "#0b3f8a");
  }

  function drawTiers(take, chosen) {
    main = take.main;
    const hasRoom = ([name, tier]) => (name === "pitch" ? tier.some((own) => own[3]) : !phone.matches || tier.length > 0);
    const shown = take.tiers.filter((own) => own[0] === main || own[0] === chosen?.tier || hasRoom(own));
    fill(tiers, shown.sort(([a], [b]) => (b === main) - (a === main)).map(([name, tier]) => {
      const cells = cellsOf(tier, from_s, from_s + span_s);
      const entry = cells.find((cell) => name === chosen?.tier && holds(cell, chosen.at_s)) ?? cells.find((cell) => cell[2]) ?? cells[0];
      const buttons = cells.map((cell) => {
        const [start_s, end_s, label, byPerson] = cell;
        const certainty = name === main && take.segments.find((segment) => holds(segment, middle(cell)))?.[2];
        const kind = !label ? "gap" : byPerson ? "person" : certainty !== false && certainty < DOUBTFUL ? "doubtful" : name === "clusters" && isName(label) ? "named" : "";
        const [left_s, right_s] = start_s < end_s ? [start_s, end_s] : [start_s - seconds(11), end_s + seconds(11)];
        return h(`button.${kind}`, {
          style: across(Math.max(left_s, from_s), Math.min(right_s, from_s + span_s), from_s, span_s),
          tabIndex: cell === entry ? 0 : -1,
          ...(cell === entry && { "data-key": `tier ${name}` }),
          "aria-current": name === chosen?.tier && holds(cell, chosen.at_s),
          "aria-label": `${label || "silence"} at ${start_s.toFixed(2)} s${{ person: ", checked", doubtful: ", doubtful" }[kind] ?? ""}`,
          onclick: () => on.choose(name, middle(cell)),
        }, (name === main || right_s - left_s > seconds(LETTER_PIXELS * Math.min(label.length, 3))) && label);
      });
      return [name !== main && h("div.tier-name", name), h(name === main ? "div.tier" : "div.tier.minor", { role: "group", "aria-label": name }, buttons)];
    }));
  }

  function drawChosen(cell) {
    const sides = cell && cell[0] < cell[1] ? [0, 1].filter((side) => cell[side] >= from_s && cell[side] <= from_s + span_s) : [];
    fill(marks, cell && h("div.chosen", { style: across(cell[0], cell[1], from_s, span_s) }), sides.map((side) => handle(side, cell[side])));
  }

  function follow() {
    const at_s = player.start_s + player.currentTime;
    cursor.hidden = player.paused || at_s > player.end_s;
    cursor.style.left = across(at_s, at_s, from_s, span_s).left;
    on.reached(at_s);
    if (!player.paused) requestAnimationFrame(follow);
  }

  player.onplaying = follow;
  return { element: h("div.strip", sheet), drawSound, drawTiers, drawChosen, width: () => canvas.clientWidth };
}
