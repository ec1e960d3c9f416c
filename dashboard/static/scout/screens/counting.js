// One step of a survey: the counters for one problem at one sample point.
import { takeFromCamera } from "../intake.js";
import { $, figure, say, tell } from "../page.js";
import { state, watch } from "../state.js";
import {
  areaOf,
  HILLS,
  isDensity,
  isGraded,
  MOST,
  POINTS,
  pointOf,
  stepFault,
  stepOf,
  stepsOf,
} from "../survey/sheet.js";
import { draftOf, endDraft, keepDraft, problemName } from "../work.js";
import { badge, hintFor, onFiles } from "./results.js";

/** @import { Part, Sheet } from "../survey/sheet.js" */

const counters = [...document.querySelectorAll("[data-counter]")];

/** @param {(sheet: Sheet) => unknown} edit */
export function editSheet(edit) {
  const draft = draftOf("survey");
  if (!draft) return;
  edit(draft.body);
  keepDraft(draft);
}

/** @param {Sheet} sheet @param {Part} part */
function labelsFor(sheet, part) {
  const what = part.count.what || say(isDensity(part) ? "what_found" : "what_plants");
  const area =
    sheet.method === "hills"
      ? say("on_hills", { what, count: HILLS })
      : say("in_frame", { what, area: figure(areaOf(sheet)) });
  return { examined: say("examined", { what }), affected: say("affected"), count: area };
}

function draw() {
  /** @type {Sheet | undefined} */
  const sheet = draftOf("survey")?.body;
  $("counting").hidden = !sheet || sheet.finished;
  $("survey-open").hidden = !sheet;
  if (!sheet || sheet.finished) return;
  const { part, point, tally } = stepOf(sheet);
  const graded = isGraded(sheet, part);
  tell($("point"), say("point", { number: point + 1, total: POINTS }));
  tell($("counted-problem"), problemName(part.condition));
  Object.assign($("points"), { max: stepsOf(sheet), value: sheet.step });
  tell($("how"), `${point || sheet.step ? "" : say("walk")} ${part.count.how}`.trim());

  /** @type {Record<string, string>} */
  const labels = labelsFor(sheet, part);
  const numbers = pointOf(sheet, part, tally);
  for (const counter of counters) {
    const name = counter.dataset.counter;
    counter.hidden = !(name in numbers) || (graded && name === "affected");
    const [label, input] = [counter.querySelector(".counter-label"), counter.querySelector("input, output")];
    if (name in labels) label.textContent = labels[name];
    if (input.value !== String(numbers[name] ?? 0)) input.value = String(numbers[name] ?? 0);
  }
  const { examined, affected = 0 } = numbers;
  tell($("tally"), examined ? say("tally", { affected, examined }) : "");
  $("grades").hidden = !graded;
  for (const picture of $("grades").querySelectorAll("[data-scale]"))
    picture.hidden = picture.dataset.scale !== part.count.grades;
  tell($("step-fault"), "");
  $("step-back").disabled = sheet.step === 0;
  $("finish-early").hidden = sheet.reached === 0;
  tell($("step-next"), say(sheet.step + 1 === stepsOf(sheet) ? "see_result" : "next"));

  const photo = state.photos.findLast(({ survey }) => survey === part.uuid);
  $("survey-verdict").hidden = !photo;
  if (photo) badge($("survey-verdict"), photo);
  tell($("survey-hint"), photo?.result ? hintFor(photo.result) : "");
}

/** @param {string} name @param {(before: number) => number} change */
function count(name, change) {
  editSheet((sheet) => {
    const { tally } = stepOf(sheet);
    tally[name] = Math.min(Math.max(change(tally[name] ?? 0), 0), MOST);
  });
}

for (const counter of counters) {
  const [name, input] = [counter.dataset.counter, counter.querySelector("input")];
  for (const button of counter.querySelectorAll("[data-add]")) {
    button.addEventListener("click", () => count(name, (before) => before + Number(button.dataset.add)));
  }
  input?.addEventListener("focus", () => input.select());
  input?.addEventListener("input", () => count(name, () => Number(input.value.replace(/\D/g, ""))));
}

/**
 * A point that has been changed into nonsense cannot be left, in either direction.
 * @param {(sheet: Sheet) => unknown} edit @param {boolean} countsThisStep
 */
function leaveStep(edit, countsThisStep) {
  /** @type {Sheet | undefined} */
  const sheet = draftOf("survey")?.body;
  const fault = sheet && (countsThisStep || sheet.step < sheet.reached) && stepFault(sheet);
  if (fault) return tell($("step-fault"), say(fault));
  editSheet(edit);
  // On a short screen, the counters matter more than the heading.
  $("main").scrollTo(0, sheet?.finished ? 0 : $("main").scrollHeight);
}

$("step-next").addEventListener("click", ({ detail }) => {
  if (detail > 1) return; // a double tap would record a point of zeros
  leaveStep((sheet) => {
    sheet.reached = Math.max(sheet.reached, sheet.step + 1);
    sheet.finished = sheet.step + 1 === stepsOf(sheet);
    if (!sheet.finished) sheet.step++;
  }, true);
});
$("step-back").addEventListener("click", () => leaveStep((sheet) => sheet.step--, false));
$("finish-early").addEventListener("click", () => {
  /** @type {Sheet | undefined} */
  const sheet = draftOf("survey")?.body;
  // Something that was found at this point counts, though Next was not pressed.
  const found = Object.entries((sheet && stepOf(sheet).tally) ?? {}).some(
    ([name, number]) => name !== "examined" && number,
  );
  leaveStep((sheet) => {
    if (found) sheet.reached = Math.max(sheet.reached, sheet.step + 1);
    sheet.finished = true;
  }, found);
});
$("discard-survey").addEventListener("click", () => {
  const draft = draftOf("survey");
  if (draft && window.confirm(say("discard_warning"))) endDraft(draft, []);
});

onFiles("survey-photo", "survey-camera", ([file]) => {
  const draft = draftOf("survey");
  if (draft) takeFromCamera(file, { survey: stepOf(draft.body).part.uuid, plot: draft.plot });
});
watch(["drafts", "cooperative", "work", "photos"], draw);
