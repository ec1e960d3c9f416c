// The template's wording and elements.
const page = JSON.parse(document.getElementById("scout-page").textContent);

export const { runtime, urls } = page;
export const language = document.documentElement.lang;
export const $ = (id) => document.getElementById(id);
export const knows = (key) => key in page.words;

export function say(key, values = {}) {
  return page.words[key].replace(/%\((\w+)\)s/g, (_, name) => values[name]);
}

/** Sets an element's text, and hides it when there is none. */
export function tell(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

/** A copy of a <template>, as an object of its root and its data-part elements. */
export function stamp(id) {
  const root = $(id).content.firstElementChild.cloneNode(true);
  const parts = [...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]);
  return { root, ...Object.fromEntries(parts) };
}

export function svg(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return element;
}
