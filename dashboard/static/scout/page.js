// The template's wording and elements.
/** @type {{ words: Record<string, string>, urls: Record<string, string>, colours: Record<string, string>,
 *   runtime: { url: string, size: number, sha256: string } }} */
const page = JSON.parse(document.getElementById("scout-page").textContent);

export const { colours, runtime, urls } = page;
export const language = document.documentElement.lang;
// The day before the month and a 24-hour clock, as on the site's pages.
export const dateLocale = language === "en" ? "en-GB" : language;
/** @param {string} id */
export const $ = (id) => document.getElementById(id);
/** @param {string} key */
export const knows = (key) => key in page.words;

/** @param {string} key @param {Record<string, any>} values @returns {string} */
export function say(key, values = {}) {
  return page.words[key].replace(/%\((\w+)\)s/g, (_, name) => values[name]);
}

/**
 * With no more digits than a count deserves.
 * @param {number} number
 */
export function figure(number) {
  return number.toLocaleString(language, { maximumFractionDigits: number >= 100 ? 0 : number >= 1 ? 1 : 2 });
}

/** @param {number} metres */
export function distanceText(metres) {
  if (metres === 0) return say("here");
  const [unit, amount] = metres < 1000 ? ["meter", Math.ceil(metres)] : ["kilometer", metres / 1000];
  return amount.toLocaleString(language, { style: "unit", unit, maximumFractionDigits: 1 });
}

/**
 * Resolves to the value of the button that closed the dialog, or to nothing.
 * @param {string} id @returns {Promise<string>}
 */
export function ask(id) {
  $(id).returnValue = "";
  $(id).showModal();
  return new Promise((resolve) => ($(id).onclose = () => resolve($(id).returnValue)));
}

/**
 * Sets an element's text, and hides it when there is none.
 * @param {Element & { hidden: unknown }} element @param {string} text
 */
export function tell(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

/**
 * A copy of a <template>, as an object of its root and its data-part elements.
 * @param {string} id @returns {Record<string, PageElement>}
 */
export function stamp(id) {
  const root = /** @type {PageElement} */ ($(id).content.children[0].cloneNode(true));
  const parts = [...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]);
  return { root, ...Object.fromEntries(parts) };
}

/** @param {string} name @param {Record<string, string | number>} attributes @param {string} text */
export function svg(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.textContent = text;
  return element;
}
