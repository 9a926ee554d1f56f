// Elements are only ever built from nodes and text, so nothing that a person typed can become markup.

const SVG = new Set(["svg", "g", "circle", "line", "text"]);

/** `h("button.main", {onclick}, "Save")`. Children may be nested lists; false, null and "" are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  if (tag === "button") element.type = "button";
  fill(element, children);
  for (const [key, value] of Object.entries(properties)) {
    if (key === "style") Object.assign(element.style, value);
    else if (key.startsWith("on")) element.addEventListener(key.slice(2), reporting(value));
    else if (SVG.has(tag) || key.includes("-") || key === "role") element.setAttribute(key, value);
    else element[key] = value;
  }
  return element;
}

/** Replace the children. The keyboard's focus moves to the new element with the same `data-key`. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** A function that calls `draw` only when its arguments have changed. */
export function onChange(draw) {
  let last;
  return (...values) => {
    if (last !== (last = JSON.stringify(values))) draw(...values);
  };
}

export const button = (text, onclick, classes = "", more = {}) =>
  h(`button.${classes}`, { onclick, "data-key": more["aria-label"] ?? text, ...more }, text);
export const field = (text, control, classes = "") => h(`label.${classes}`, h("span", text), control);
export const check = (text, properties) => h("label.check", h("input", { type: "checkbox", ...properties }), text);
export const card = (title, ...children) => h("section.card.stack", h("h2", title), children);
export const submit = (text, classes = "main", more = {}) => h(`button.${classes}`, { type: "submit", "data-key": text, ...more }, text);
export const select = (options, properties) =>
  h("select", properties, options.map(([value, text]) => h("option", { value }, text)));

export function form(classes, onsubmit, ...children) {
  return h(`form.${classes}`, { onsubmit: (event) => (event.preventDefault(), onsubmit()) }, children);
}

let fading;
export function say(message, isError = false) {
  const inDialog = isError && document.querySelector("dialog[open] .fault");
  const toast = inDialog || document.getElementById("toast");
  toast.textContent = message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  if (inDialog) return;
  toast.className = isError ? "error" : "";
  toast.onclick = () => say("");
  clearTimeout(fading);
  fading = setTimeout(() => (toast.textContent = ""), (isError ? 10000 : 1500) + 50 * message.length);
}

export function reporting(action) {
  return async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      say(error.message, true);
    }
  };
}

export function dialog(title, ...children) {
  const heading = h("div.row.middle", h("h1.grow", title), button("Close", () => element.close()));
  const content = h("div.stack", heading, h("p.fault", { role: "alert" }), children);
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, content);
  document.querySelector("main").append(element);
  element.showModal();
  return element;
}

/** Resolves to whether the person agreed. */
export function confirmed(title, consequence, verb) {
  return new Promise((resolve) => {
    const element = dialog(title, h("p", consequence), button(verb, () => element.close("yes"), "danger"));
    element.querySelector("button").textContent = "Cancel";
    element.addEventListener("close", () => resolve(element.returnValue === "yes"));
  });
}

export const isTyping = (event) =>
  event.ctrlKey || event.metaKey || event.altKey || event.target.closest?.("input, select, dialog, [role=slider]");
/** Whether a person gave a cluster this label. */
export const isName = (label) => !/^(c\d+|[0-9a-f]{16}|\?)$/i.test(label);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const dates = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });
export const date = (unix_s) => dates.format(unix_s * 1000);

export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(rest)}` : `${minutes}:${two(rest)}`;
}

export const length = (seconds) => (seconds < 60 ? `${seconds.toFixed(1)} s` : clock(seconds));
