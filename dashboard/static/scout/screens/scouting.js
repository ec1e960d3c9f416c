// The main screen: which plot, what to photograph next, and what was seen.
import { answerFor, LEAVES } from "../answer.js";
import { correctPlot, photosOfCheck, plotUnderfoot, startCheck } from "../check.js";
import { takeFromCamera, takeFromGallery } from "../intake.js";
import { $, say, stamp, tell } from "../page.js";
import { state, update, watch } from "../state.js";
import { pickPlot } from "./picker.js";
import { badge, drawBoxes, hintFor, namesOf, previewOf, problemOf } from "./results.js";

/** @import { Photo } from "../store.js" */

function sourceOfPlot() {
  const { check, gps, plots, plotsKept } = state;
  if (check.byHand) return "plot_by_hand";
  if (check.plot) return check.picked ? "plot_by_photo" : "plot_by_gps";
  if (!plots.length) return plotsKept ? "no_plots" : "plots_missing";
  if (check.picked) return "photo_unplaced";
  if (gps === "found") return plotUnderfoot() ? "gps_late" : "gps_outside";
  return `gps_${gps}`;
}

function drawPlot() {
  const { check } = state;
  if (!check) return;
  $("scouting").hidden = false;
  tell($("plot-name"), check.plot ? say("plot", check.plot) : say("no_plot"));
  tell($("plot-source"), say(sourceOfPlot()));
  tell($("change-plot"), say(check.plot ? "change_plot" : "choose_plot"));
  // Its photos cannot be sent until this is pressed.
  $("change-plot").className = `btn text-nowrap btn-${check.begun && !check.plot ? "warning" : "outline-primary"}`;
  const here = plotUnderfoot();
  const elsewhere = check.begun && check.plot && !check.byHand && here && here.id !== check.plot.id;
  tell($("moved"), elsewhere ? say("moved", here) : "");
}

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
  const conditions = namesOf(agreed.map(({ name }) => name).filter((name) => name !== "other"));
  tell($("answer-title"), say(`answer_${kind}`, { conditions, total: usable }));
  tell($("answer-note"), say(`answer_${kind}_note`));
  $("answer-counts").replaceChildren(
    ...seen.map(({ name, count }) => {
      const textContent = say("answer_count", { condition: say(`name_${name}`), count, total: usable });
      return Object.assign(document.createElement("li"), { textContent });
    }),
  );
}

/** @param {Photo | undefined} photo */
function drawShown(photo) {
  $("shown").hidden = !photo;
  if (!photo) return;
  const preview = previewOf(photo);
  $("shown-picture").hidden = !preview;
  if (preview && $("shown-image").src !== preview) $("shown-image").src = preview;
  drawBoxes($("shown-boxes"), photo.result);
  badge($("shown-verdict"), photo);
  tell($("shown-hint"), photo.result ? hintFor(photo.result) : problemOf(photo));
}

/** @param {Photo[]} photos @param {Photo | undefined} shown */
function drawStrip(photos, shown) {
  $("strip").hidden = photos.length < 2;
  $("strip").replaceChildren(
    ...photos.map((photo) => {
      const { root, image, verdict } = stamp("strip-item");
      if (photo.preview) image.src = previewOf(photo);
      badge(verdict, photo);
      root.ariaPressed = String(photo === shown);
      root.addEventListener("click", () => update({ shown: photo.uuid }));
      return root;
    }),
  );
}

function drawPhotos() {
  if (!state.check) return;
  const photos = photosOfCheck();
  const answer = answerFor(photos.flatMap((photo) => photo.result ?? []));
  const shown = photos.find(({ uuid }) => uuid === state.shown) ?? photos.at(-1);
  // Photos that wait for the server's answer move the walk on too, or without signal it would never end.
  const usable = answer.usable + photos.filter((photo) => !photo.result && photo.state !== "refused").length;
  tell($("instruction"), instructionFor({ usable, wanted: answer.wanted, complete: usable >= answer.wanted }));
  Object.assign($("leaves"), { max: answer.wanted, value: usable });
  drawShown(shown);
  drawStrip(photos, shown);
  drawAnswer(answer);
  const advised = [...answer.agreed.map(({ name }) => name), ...(shown?.result?.conditions ?? [])];
  if (shown?.result?.verdict === "other") advised.push("other");
  for (const card of document.querySelectorAll("[data-advice]")) card.hidden = !advised.includes(card.dataset.advice);
  $("next-plot").hidden = !photos.length;
}

watch(["check", "fix", "gps", "plots"], drawPlot);
watch(["check", "photos", "shown", "model", "link"], drawPhotos);
watch(["complaint"], () => tell($("complaint"), state.complaint));

/** @type {Record<string, (files: File[]) => unknown>} */
const TAKERS = { camera: (files) => files.forEach(takeFromCamera), gallery: takeFromGallery };
for (const [name, take] of Object.entries(TAKERS)) {
  $(`use-${name}`).addEventListener("click", () => $(name).click());
  $(name).addEventListener("change", () => {
    take([...($(name).files ?? [])]);
    $(name).value = ""; // or choosing the same file again would do nothing
    window.scrollTo(0, 0);
  });
}

$("change-plot").addEventListener("click", async () => {
  const count = photosOfCheck().length;
  const plot = await pickPlot(state.check.plot, count ? say("moves_photos", { count }) : "");
  if (plot) await correctPlot(plot);
});

for (const id of ["next-plot", "moved"]) {
  $(id).addEventListener("click", () => {
    startCheck();
    window.scrollTo(0, 0);
  });
}
