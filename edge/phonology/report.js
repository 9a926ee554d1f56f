"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const clips = JSON.parse(byId("clips").textContent);
const player = new Audio();
const folded = (text) => text.normalize("NFD").toLowerCase().replaceAll("g", "ɡ").replace(/[\s\u0361]/g, "");
let chosen = null;

function filter() {
  const has = (element) => !chosen || element.dataset.sounds.split(" ").includes(chosen.dataset.sound);
  for (const card of all(".case")) card.hidden = !has(card) || !card.dataset.kind.includes(byId("kind").value);
  for (const note of all(".none")) note.hidden = !!note.parentNode.querySelector(".case:not([hidden])");
  const wanted = folded(byId("find").value);
  for (const word of all("#words li")) word.hidden = !has(word) || !folded(word.textContent).includes(wanted);
}

function choose(sound) {
  chosen?.setAttribute("aria-pressed", false);
  chosen = sound === chosen ? null : sound;
  chosen?.setAttribute("aria-pressed", true);
  byId("chosen").hidden = !chosen;
  if (chosen) byId("chosen").textContent = `Only [${chosen.firstChild.textContent}] ✕`;
  filter();
}

function play(button) {
  byId("notice").textContent = "";
  player.src = clips[button.dataset.clip];
  player.play().catch((error) => {
    if (error.name !== "AbortError") byId("notice").textContent = "That recording has moved, or cannot be played here.";
  });
}

function unfold(button) {
  const open = button.textContent === "Open all";
  for (const card of all(".case")) card.open = open;
  button.textContent = open ? "Close all" : "Open all";
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.matches(".play")) play(button);
  else if (button?.matches(".sound")) choose(button);
  else if (button?.id === "chosen") choose(chosen);
  else if (button?.id === "unfold") unfold(button);
});
document.addEventListener("input", filter);
