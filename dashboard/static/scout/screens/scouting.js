// The camera's screen: what was seen, and what to do next.
import { answerFor, LEAVES } from "../answer.js";
import { photosOfCheck, startCheck } from "../check.js";
import { takeFromCamera, takeFromGallery } from "../intake.js";
import { $, ask, say, stamp, tell } from "../page.js";
import { state, update, watch } from "../state.js";
import { badge, drawBoxes, hintFor, nameOf, namesOf, onFiles, problemOf, showPreview } from "./results.js";
import { planSurvey } from "./setup.js";

/** @import { Photo } from "../store.js" */

const DAY_MS = 24 * 3600 * 1000;

/** @param {{ usable: number, wanted: number, complete: boolean }} progress */
function instructionFor({ usable, wanted, complete }) {
  if (complete) return say("step_done");
  const step = usable === 0 ? "step_first" : usable < LEAVES ? "step_next" : "step_doubt";
  return say(step, { number: usable + 1, total: wanted });
}

/** @param {ReturnType<typeof answerFor>} answer */
function drawAnswer({ kind, seen, agreed, usable }) {
  $("answer").hidden = !kind;
  if (!kind) return;
  $("answer").dataset.kind = kind;
  const named = agreed.map(({ name }) => name).filter((name) => name !== "other");
  tell($("answer-title"), say(`answer_${kind}`, { conditions: namesOf(named), total: usable }));
  const counts = seen.map(({ name, count }) => say("answer_count", { condition: nameOf(name), count, total: usable }));
  tell($("answer-counts"), counts.join(" · "));
  tell($("answer-note"), agreed.length ? "" : say(`answer_${kind}_note`));
  $("count-it").hidden = !named.length;
  $("count-it").onclick = () => planSurvey(named);
  $("log-it").hidden = kind !== "other";
}

/** @param {Photo | undefined} photo */
function drawShown(photo) {
  $("shown").hidden = !photo;
  $("how-to-shoot").hidden = Boolean(photo);
  tell($("shown-hint"), photo ? (photo.result ? hintFor(photo.result) : problemOf(photo)) : "");
  if (!photo) return;
  showPreview($("shown-image"), photo);
  $("shown-image").hidden = !photo.preview;
  $("no-preview").hidden = Boolean(photo.preview);
  drawBoxes($("shown-boxes"), photo.preview ? photo.result : null);
  badge($("shown-verdict"), photo);
}

/** @param {Photo[]} photos @param {Photo | undefined} shown */
function drawStrip(photos, shown) {
  $("strip").hidden = photos.length < 2;
  $("strip").replaceChildren(
    ...photos.map((photo) => {
      const { root, image, verdict } = stamp("strip-item");
      showPreview(image, photo);
      badge(verdict, photo);
      root.ariaPressed = String(photo === shown);
      root.addEventListener("click", () => update({ shown: photo.uuid }));
      return root;
    }),
  );
}

function drawPhotos() {
  if (!state.check) return;
  $("scouting").hidden = false;
  const photos = photosOfCheck();
  const answer = answerFor(photos.flatMap((photo) => photo.result ?? []));
  const shown = photos.find(({ uuid }) => uuid === state.shown) ?? photos.at(-1);
  // Photos that wait for the server's answer move the walk on too, or without signal it would never end.
  const usable = answer.usable + photos.filter((photo) => !photo.result && photo.state !== "refused").length;
  tell($("instruction"), instructionFor({ usable, wanted: answer.wanted, complete: usable >= answer.wanted }));
  Object.assign($("leaves"), { max: answer.wanted, value: usable });
  $("walk").hidden = Boolean(answer.kind);
  drawShown(shown);
  drawStrip(photos, shown);
  drawAnswer(answer);
  // One piece of advice, so that it stays on the screen.
  const agreed = answer.agreed.map(({ name }) => name);
  const own = shown?.result?.verdict === "other" ? "other" : shown?.result?.conditions[0];
  const advised = agreed.find((name) => name !== "other") ?? agreed[0] ?? (answer.kind ? "" : own);
  for (const card of document.querySelectorAll("[data-advice]")) card.hidden = card.dataset.advice !== advised;
  $("next-plot").hidden = !photos.length;
}

/** @param {number} count */
async function askWhen(count) {
  tell($("when-question"), say("undated", { count }));
  $("when-day").value = "";
  $("when-day").max = new Date().toLocaleDateString("sv");
  const answer = await ask("when");
  if (answer === "day") return Math.min(Date.parse(`${$("when-day").value}T12:00`), Date.now());
  return answer ? Date.now() - Number(answer) * DAY_MS : null;
}

watch(["check", "photos", "shown", "model", "link"], drawPhotos);
onFiles("use-camera", "camera", ([file]) => takeFromCamera(file));
onFiles("use-gallery", "gallery", (files) => takeFromGallery(files, askWhen));
$("next-plot").addEventListener("click", startCheck);
