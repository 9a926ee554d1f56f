// Which view is shown, and the poll that keeps every view up to date.

import { deviceView } from "./device.js";
import { clock, confirmed, count, fill, h, onChange, reporting, say } from "./elements.js";
import { player } from "./player.js";
import { recordView } from "./record.js";
import { get, loadSetup, post, recorder } from "./server.js";
import { setupView } from "./setup.js";
import { soundsView } from "./sounds.js";
import { takeView } from "./take.js";
import { takesView } from "./takes.js";

// A view gives {element}, and may add update(state), key(event), shown(), resized(), live and poll_ms.
// One that holds typing adds unsaved() and save().
const VIEWS = { setup: setupView, record: recordView, takes: takesView, take: takeView, sounds: soundsView, device: deviceView };
const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
let view = {}, routes = 0, serial = 0, told = null, timer, polling = null, away = false;

/** What was typed is saved first. If that fails, the person may stay. */
async function leave({ oldURL }) {
  try {
    await view.save?.();
  } catch (error) {
    const stays = view.unsaved() && !(await confirmed("Your change is not saved", error.message, "Leave without it"));
    if (stays) return history.replaceState(null, "", oldURL);
  }
  if (recorder.state) await route();
}

async function route() {
  const [name, argument] = location.hash.slice(1).split("/");
  const [known, own] = [Object.hasOwn(VIEWS, name) ? name : "record", ++routes];
  let next;
  try {
    next = await VIEWS[known](argument);
  } catch (error) {
    next = { element: h("p.fault", error.message), failed: true };
  }
  if (own !== routes) return;
  [view, serial] = [next, 0];
  player.pause();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${known === "take" ? "takes" : known}` ? "page" : null;
  }
  fill(main, h("h1.unseen", document.querySelector("nav [aria-current]").textContent), view.element);
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
  view.update?.({ ...recorder.state, live: null });
  await view.shown?.();
  main.dataset.view = location.hash || `#${known}`;
  poll();
}

const warn = onChange((warnings) => {
  // Clipping comes and goes, so it must not move the buttons.
  fill(byId("warnings"), Object.entries(warnings).map(([kind, text]) => h(kind === "clipping" ? "p" : "p.lasting", text)));
});

function show(state) {
  const { minutes_left: minutes, notices, failure, recording } = state;
  warn({ ...state.warnings, ...(failure && { failure }) });
  byId("room").textContent = `Room for ${minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60).toLocaleString("en")} h`}`;
  Object.assign(byId("on-air"), { hidden: !recording, textContent: `REC ${clock(state.seconds)}` });
  const news = notices.filter(([number]) => number > (told ?? 0)).map(([, text]) => text);
  if (news.length && (told !== null || !sessionStorage.greeted)) say(news.join("\n"));
  [told, sessionStorage.greeted] = [notices.at(-1)?.[0] ?? 0, "yes"];
}

async function ask() {
  const asking = view;
  try {
    const state = await get("state", asking.live ? { serial } : {}, 4);
    if (away || !recorder.setup) await greet();
    const first = !recorder.state || (away && view.failed);
    [recorder.state, away] = [state, false];
    show(state);
    if (first) route();
    else if (asking === view) {
      serial = state.live?.serial ?? 0;
      view.update?.(state);
    }
  } catch (error) {
    away = true;
    warn(recorder.ended ? {} : { away: error.message });
  }
}

async function poll() {
  while (polling) await polling;
  clearTimeout(timer);
  if (recorder.ended) return;
  await (polling = ask());
  polling = null;
  if (!document.hidden) timer = setTimeout(poll, (!away && view.poll_ms) || 1000);
}

/** A recorder that does not know the date takes it from this phone. */
async function greet() {
  const setup = await loadSetup();
  byId("project").textContent = setup.project;
  document.title = `${setup.project} · Phonotome`;
  if (!location.hash && !setup.speakers.length) history.replaceState(null, "", "#setup");
  if (setup.clock.trusted) return;
  const { corrected } = await post("clock", { unix_s: Date.now() / 1000 }).catch(() => ({}));
  if (corrected) say(`The time was taken from this phone, and the date of ${count(corrected, "take")} corrected.`);
}

recorder.poll = poll;
addEventListener("hashchange", leave);
addEventListener("beforeunload", (event) => view.unsaved?.() && event.preventDefault());
addEventListener("keydown", (event) => view.key?.(event));
addEventListener("resize", () => view.resized?.());
// A phone may close a hidden page without warning.
document.addEventListener("visibilitychange", reporting(() => (document.hidden ? view.save?.({ unasked: true }) : poll())));
poll();
