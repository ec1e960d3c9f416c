// The start of a survey: which problems, at which stage, counted how.
import { holdCheck } from "../check.js";
import { $, say, stamp, tell } from "../page.js";
import { state, watch } from "../state.js";
import { keep, newUuid, recall } from "../store.js";
import { isDensity, setupFault } from "../survey/sheet.js";
import { draftOf, keepDraft, newDraft, problems } from "../work.js";

/** @import { Sheet } from "../survey/sheet.js" */

const form = $("setup");
const ticks = () => [...form.querySelectorAll("[name=part]")];
/** @type {number | null} */
let task = null;
/** @type {string | undefined} */
let filledFor;

/**
 * Opens the survey's screen with these problems ticked: in that unit where they have it, or else in their usual one.
 * @param {string[]} conditions @param {number | null} forTask @param {string} unit
 */
export function planSurvey(conditions, forTask = null, unit = "") {
  task = forTask;
  const wanted = problems()
    .filter(({ key }) => conditions.includes(key))
    .map(({ key, counts }) => {
      const index = counts.findIndex((count) => count.unit === unit);
      return `${key}/${Math.max(index, 0)}`;
    });
  for (const tick of ticks()) tick.checked = wanted.includes(tick.value);
  // Those that are asked for come first, where the scout can see that they are ticked.
  $("problems").prepend(...ticks().flatMap((tick) => (tick.checked && tick.parentElement) || []));
  showChoices();
  location.hash = "survey";
}

/** @returns {Sheet} */
function sheetOnForm() {
  const parts = problems().flatMap(({ key, counts }) =>
    counts
      .filter((_, index) => ticks().some((tick) => tick.checked && tick.value === `${key}/${index}`))
      .map((count) => ({ uuid: newUuid(), condition: key, count, tallies: [] })),
  );
  const [stage, method, hills, frame] = ["stage", "method", "hills", "frame"].map((name) => form.elements[name].value);
  const habits = { graded: form.elements.graded.checked, method, hills, frame };
  return { ...habits, parts, stage, step: 0, reached: 0, finished: false, task: null, note: "", lost: [] };
}

function showChoices() {
  const { parts, method } = sheetOnForm();
  $("grading").hidden = !parts.some((part) => part.count.grades);
  $("area").hidden = !parts.some(isDensity);
  $("hills-field").hidden = method !== "hills";
  $("frame-field").hidden = method !== "frame";
  tell($("setup-fault"), "");
}

function drawProblems() {
  const signature = JSON.stringify(problems());
  if ($("problems").dataset.signature === signature) return;
  $("problems").dataset.signature = signature;
  const ticked = ticks()
    .filter((tick) => tick.checked)
    .map((tick) => tick.value);
  const tiles = problems().flatMap(({ key, name, counts }) =>
    counts.map((count, index) => {
      const { root, tick, image, label } = stamp("problem-tile");
      tick.value = `${key}/${index}`;
      tick.checked = ticked.includes(tick.value);
      label.textContent = index ? `${name}: ${count.what}` : name;
      const drawing = document.querySelector(`#guide-index [href="#guide/${CSS.escape(key)}"] img`);
      if (drawing) image.src = drawing.src;
      else image.remove();
      return root;
    }),
  );
  $("problems").replaceChildren(...tiles);
}

/** The stage is the plot's estimate. Spacing differs from plot to plot, so it is never carried to another. */
async function fillIn() {
  const plot = state.check?.plot?.id ?? 0;
  const stage = state.work?.stages[plot] ?? "";
  if (filledFor === `${plot}/${stage}`) return;
  filledFor = `${plot}/${stage}`;
  form.elements.stage.value = stage;
  const habits = (await recall(`habits/${state.cooperative.slug}`)) ?? {};
  const { method = "", hills = "", frame = "0.2" } = habits[plot] ?? {};
  for (const choice of form.querySelectorAll("[name=method]")) choice.checked = choice.value === method;
  form.elements.hills.value = hills;
  form.elements.frame.value = frame;
  form.elements.graded.checked = habits.graded ?? true;
  showChoices();
}

watch(["work", "check", "drafts"], () => {
  if (!state.check) return;
  form.hidden = !state.work || Boolean(draftOf("survey"));
  $("no-work").hidden = Boolean(state.work || draftOf("survey"));
  drawProblems();
  fillIn();
});

form.addEventListener("input", showChoices);
form.addEventListener("input", holdCheck);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [sheet, { plot }] = [sheetOnForm(), state.check];
  const fault = plot ? setupFault(sheet) : "need_plot";
  tell($("setup-fault"), fault && say(fault));
  if (fault || !plot || draftOf("survey")) return;
  keepDraft(newDraft("survey", { ...sheet, task }));
  for (const tick of ticks()) tick.checked = false;
  task = null;
  showChoices();
  const [key, { graded, method, hills, frame }] = [`habits/${state.cooperative.slug}`, sheet];
  await keep(key, { ...(await recall(key)), graded, [plot.id]: { method, hills, frame } });
});
