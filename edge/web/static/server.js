// Talking to the recorder. It holds all the state, so a page that slept has only to ask again.

const OUT_OF_REACH = "The recorder is out of reach. If it was recording, it goes on.";

async function ask(path, options, patience_s) {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), patience_s * 1000);
  let response, text;
  try {
    response = await fetch(`/api/${path}`, { ...options, signal: stop.signal });
    text = await response.text();
  } catch {
    throw new Error(OUT_OF_REACH);
  } finally {
    clearTimeout(timer);
  }
  if (response.status === 401) location.reload();
  const result = response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : { error: text };
  if (!response.ok) throw new Error(result.error);
  return result;
}

export const get = (path, query = {}, patience_s = 60) => ask(`${path}?${new URLSearchParams(query)}`, {}, patience_s);

export const post = (path, values = {}) =>
  ask(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values) }, 120);

export function upload(path, file) {
  const { largest_upload } = recorder.setup;
  if (file.size > largest_upload) {
    throw new Error(`${file.name} is over ${largest_upload / 1e6} MB; add it with “phonotome import”.`);
  }
  const body = new FormData();
  body.append("file", file);
  return ask(path, { method: "POST", body }, 600);
}

export const bytes = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

/** The latest that is known. `ended` is set after a shutdown. */
export const recorder = { state: null, setup: null, ended: false, poll: null };

export async function loadSetup() {
  return (recorder.setup = await get("setup"));
}

export const player = new Audio();

export function play(take, start, end) {
  player.src = `/api/takes/${take}/sound?${new URLSearchParams({ start, end })}`;
  Object.assign(player, { start_s: start, end_s: end });
  return player.play();
}
