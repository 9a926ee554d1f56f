// Hearing a stretch of a take.

export const LONGEST_S = 20; // that the recorder sends at once
export const player = new Audio();

/** A longer stretch is played piece by piece. `ended` is called if it is heard to its end. */
export function play(take, start_s, end_s, ended = null) {
  const [start, end] = [start_s, Math.min(end_s, start_s + LONGEST_S)];
  const onended = end < end_s ? () => play(take, end, end_s, ended).catch(() => {}) : ended;
  Object.assign(player, { src: `/api/takes/${take}/sound?${new URLSearchParams({ start, end })}`, start_s: start, end_s: end, onended });
  return player.play().catch((error) => {
    if (error.name !== "AbortError") throw new Error("The sound could not be played. Is the recorder in reach?");
  });
}
