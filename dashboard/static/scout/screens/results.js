// How a result looks, on any screen.
import { $, colours, knows, say, svg } from "../page.js";
import { state, watch } from "../state.js";
import { fileOf } from "../store.js";

/** @import { Result } from "../inference/verdict.js" */
/** @import { Photo } from "../store.js" */

/** @type {Map<string, Promise<string>>} */
const previews = new Map();

/** @param {PageElement} image @param {Photo} photo */
export async function showPreview(image, photo) {
  image.dataset.photo = photo.uuid;
  if (!photo.preview) return;
  if (!previews.has(photo.uuid)) {
    previews.set(
      photo.uuid,
      fileOf(photo, "preview").then((file) => (file ? URL.createObjectURL(file) : "")),
    );
  }
  const url = await previews.get(photo.uuid);
  if (url && image.dataset.photo === photo.uuid && image.src !== url) image.src = url;
}

watch(["photos"], () => {
  const kept = new Set(state.photos.map(({ uuid }) => uuid));
  for (const [uuid, url] of previews) {
    if (!kept.has(uuid) && previews.delete(uuid)) url.then(URL.revokeObjectURL);
  }
});

/** @param {string} button @param {string} input @param {(files: File[]) => unknown} take */
export function onFiles(button, input, take) {
  $(button).addEventListener("click", () => $(input).click());
  $(input).addEventListener("change", () => {
    const files = [...($(input).files ?? [])];
    if (files.length) take(files);
    $(input).value = ""; // or choosing the same file again would do nothing
  });
}

/**
 * A new model may reach the phone before the app that knows its classes.
 * @param {string} condition
 */
export const nameOf = (condition) => (knows(`name_${condition}`) ? say(`name_${condition}`) : condition);
/** @param {string[]} conditions */
export const namesOf = (conditions) => conditions.map(nameOf).join(", ");

/** @param {Result} result */
export function verdictOf({ verdict, conditions }) {
  return say(`verdict_${verdict}`, { conditions: namesOf(conditions) });
}

/** @param {Result} result */
export function hintFor({ verdict, reason }) {
  if (verdict !== "unusable") return "";
  return say(knows(`hint_${reason}`) ? `hint_${reason}` : "hint");
}

/** @param {import("../store.js").Item} item */
export function problemOf({ problem }) {
  if (!problem) return "";
  const key = [`refusal_${problem.code}`, `refusal_${problem.status}`].find(knows);
  if (key) return say(key);
  return [400, 409].includes(problem.status) ? problem.detail : say("refusal_busy");
}

/**
 * Words and a colour for a photo, whether or not it has an answer yet.
 * @param {Element} element @param {Photo} photo
 */
export function badge(element, photo) {
  const { result, preview, unreadable } = photo;
  element.className = `state state-${result?.verdict ?? "unknown"}`;
  if (result) element.textContent = verdictOf(result);
  else if (photo.state === "refused") element.textContent = say("verdict_failed");
  else if (preview && !unreadable && ["ready", "starting"].includes(state.model.stage))
    element.textContent = say("looking");
  else if (!photo.plot) element.textContent = say("answer_needs_plot");
  else element.textContent = say(state.link === "online" ? "asking_server" : "answer_needs_signal");
}

/** @param {Element} overlay @param {Result | null} result */
export function drawBoxes(overlay, result) {
  if (!result?.size) return overlay.replaceChildren();
  const [width, height] = result.size;
  const letters = Math.max(width, height) / 24;
  overlay.setAttribute("viewBox", `0 0 ${width} ${height}`);
  const named = new Set(); // one label for each condition, or a spotted leaf would vanish under words
  /** @type {SVGElement[]} */
  const labels = [];
  const frames = result.boxes.map(({ condition, box: [left, top, right, bottom] }) => {
    if (!named.has(condition)) {
      named.add(condition);
      const onRight = left > width / 2;
      const place = { x: onRight ? right : left, y: Math.max(letters, top - letters / 4) };
      const look = {
        "font-size": letters,
        "text-anchor": onRight ? "end" : "start",
        fill: colours[condition] ?? "#000",
      };
      labels.push(svg("text", { ...place, ...look }, nameOf(condition)));
    }
    return svg("rect", {
      x: left,
      y: top,
      width: right - left,
      height: bottom - top,
      stroke: colours[condition] ?? "#000",
    });
  });
  overlay.replaceChildren(...frames, ...labels);
}
