// The last seconds of the take: its pyknogram, and the phones as they are found.

import { fill, h, isName } from "./elements.js";
import { bytes, recorder } from "./server.js";
import { across, caption, cleared, shadeImage } from "./shades.js";

const PIXELS_PER_S = 190, KEPT_S = 10;

export function live() {
  const [canvas, tier] = [h("canvas", { role: "img", "aria-label": "Live pyknogram" }), h("div.tier", { id: "live-phones" })];
  const { frame_s, bands_hz } = recorder.setup;
  let take = null, pictures = [], phones = [];

  function add(news) {
    if (!news?.pictures.length && !news?.phones.length) return;
    const latest = news.pictures.at(-1)?.[0] ?? take;
    if (latest !== take) [take, pictures, phones] = [latest, [], []];
    for (const [own, end_s, frames, shades] of news.pictures) {
      if (own !== take) continue;
      // Frames follow each other exactly, while the times that come with them jitter.
      const [span_s, reached_s] = [frames * frame_s, pictures.at(-1)?.end_s ?? 0];
      const start_s = Math.abs(end_s - span_s - reached_s) < 0.3 ? reached_s : end_s - span_s;
      const data = bytes(shades);
      pictures.push({ start_s, end_s: start_s + span_s, image: shadeImage(data, data.length / frames) });
    }
    phones.push(...news.phones.filter(([own]) => own === take));
    draw();
  }

  function draw() {
    const { context, width, height } = cleared(canvas);
    const [span_s, now_s] = [Math.min(KEPT_S, width / PIXELS_PER_S), pictures.at(-1)?.end_s ?? 0];
    const from_s = Math.max(0, now_s - span_s);
    const x = (at_s) => Math.round(((at_s - from_s) / span_s) * width);
    pictures = pictures.filter((picture) => picture.end_s > now_s - KEPT_S);
    phones = phones.filter((phone) => phone[2] > now_s - KEPT_S);
    for (const { start_s, end_s, image } of pictures) context.drawImage(image, x(start_s), 0, x(end_s) - x(start_s), height);
    for (const khz of [1, 3]) {
      caption(context, `${khz} kHz`, 3, height * (1 - bands_hz.findIndex((hz) => hz >= 1000 * khz) / bands_hz.length) + 4);
    }
    fill(tier, phones.filter((phone) => phone[2] > from_s).map(([, start_s, end_s, cluster, phone]) => {
      const named = isName(cluster);
      return h(named ? "span.named" : "span", { style: across(start_s, end_s, from_s, span_s) }, named ? cluster : phone || cluster.slice(0, 4));
    }));
  }
  return { element: h("div.strip.live", canvas, tier), add, draw };
}
