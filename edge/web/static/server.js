// Talking to the recorder. It holds all the state, so a page that slept has only to ask again.

import { onChange } from "./elements.js";

const OUT_OF_REACH = "The recorder is out of reach. If it was recording, it goes on.";
const UNANSWERED = "The recorder did not answer, so that may not be done. Try again.";
/** For a tap that must not take effect long after the person has given up on it. */
export const PROMPTLY_S = 15;

async function ask(path, options, patience_s) {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), patience_s * 1000);
  let response, text;
  try {
    response = await fetch(`/api/${path}`, { ...options, signal: stop.signal });
    text = await response.text();
  } catch {
    throw new Error(options.method ? UNANSWERED : OUT_OF_REACH);
  } finally {
    clearTimeout(timer);
  }
  if (response.status === 401) location.reload();
  const result = response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : { error: text };
  if (!response.ok) throw Object.assign(new Error(result.error), { conflict: response.status === 409 });
  return result;
}

export const get = (path, query = {}, patience_s = 60) => ask(`${path}?${new URLSearchParams(query)}`, {}, patience_s);

export const post = (path, values = {}, patience_s = 120) =>
  ask(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values) }, patience_s);

export function upload(path, file, query = {}) {
  const { largest_upload } = recorder.setup;
  if (file.size > largest_upload) {
    throw new Error(`“${file.name}” is over ${Math.floor(largest_upload / 1e6)} MB, the most that the recorder has room to take in.`);
  }
  const about = new URLSearchParams({ name: file.name, modified: Math.max(0, file.lastModified / 1000), ...query });
  return ask(`${path}?${about}`, { method: "POST", body: file }, 600 + file.size / 1e5);
}

/** A function that runs actions in the order of the taps. If one fails, those that waited for it are dropped. */
export function inTurn() {
  let last = null;
  return (action) => {
    const own = (last = (last ?? Promise.resolve()).then(action));
    return own.finally(() => last === own && (last = null));
  };
}

/** A function of the state that calls `load` once the project has changed. */
export function following(load) {
  let opened = false;
  const changed = onChange(() => (opened ? load().catch(() => {}) : (opened = true)));
  return (state) => changed(state.edition);
}

export const bytes = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

/** The latest that is known. `ended` is set after a shutdown. */
export const recorder = { state: null, setup: null, ended: false, poll: null };

export async function loadSetup() {
  return (recorder.setup = await get("setup"));
}
