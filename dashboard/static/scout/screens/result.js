// The end of a survey: each problem's value and level, and what follows from them.
import { startCheck } from "../check.js";
import { $, figure, say, stamp, tell } from "../page.js";
import { state, watch } from "../state.js";
import { bodyOf, POINTS, resultsOf } from "../survey/sheet.js";
import { doubtAbout, draftOf, endDraft, problemName, taskAnswered } from "../work.js";
import { editSheet } from "./counting.js";

/** @import { Sheet } from "../survey/sheet.js" */
/** @typedef {ReturnType<typeof resultsOf>[number]} Result */

const LEVELS = ["none", "", "light", "medium", "heavy"];

/** @param {Element} element @param {string} level */
export function levelBadge(element, level) {
  element.className = `state state-${level || "unknown"}`;
  element.textContent = say(`level_${level || "unknown"}`);
}

/** @param {Sheet} sheet @param {Result} result */
function cardFor(sheet, { part, points, value, low, high, index, threshold, level }) {
  const card = stamp("survey-result");
  card.root.dataset.level = level;
  card.name.textContent = problemName(part.condition);
  card.value.textContent = figure(value);
  card.unit.textContent = part.count.unit_label;
  levelBadge(card.level, level);
  const facts = [
    threshold !== undefined &&
      say(part.count.checked ? "threshold" : "threshold_default", { value: figure(threshold) }),
    say("interval", { low: figure(low), high: figure(high) }),
    threshold !== undefined && low <= threshold && threshold < high && say("close_call"),
    index !== null && say("index", { value: figure(index) }),
    points.length < POINTS && say("few_points", { count: points.length, total: POINTS }),
  ];
  card.facts.textContent = facts.filter(Boolean).join(" ");
  card.losing.hidden = !["heavy", ""].includes(level) && !sheet.lost.includes(part.uuid);
  card.lost.checked = sheet.lost.includes(part.uuid);
  card.lost.addEventListener("change", () =>
    editSheet(
      (latest) =>
        (latest.lost = [
          ...latest.lost.filter((uuid) => uuid !== part.uuid),
          ...(card.lost.checked ? [part.uuid] : []),
        ]),
    ),
  );
  return card.root;
}

function draw() {
  /** @type {Sheet | undefined} */
  const sheet = draftOf("survey")?.body;
  $("survey-end").hidden = !sheet?.finished;
  if (!sheet?.finished) return;
  const results = resultsOf(sheet).sort((a, b) => LEVELS.indexOf(b.level) - LEVELS.indexOf(a.level));
  $("results").replaceChildren(...results.map((result) => cardFor(sheet, result)));
  const worst = results[0].level;
  const next = ["medium", "heavy"].includes(worst) ? "over" : worst || "unknown";
  tell($("survey-next"), say(`next_${next}`));
  $("survey-next").dataset.next = next;
  $("result-stage").value = sheet.stage;
  if ($("survey-note").value !== sheet.note) $("survey-note").value = sheet.note;
  tell($("result-fault"), "");
}

async function finish() {
  const draft = draftOf("survey");
  if (!draft) return;
  if (doubtAbout(draft)) return tell($("result-fault"), say("need_answer"));
  const results = resultsOf(draft.body);
  const task = taskAnswered(
    draft,
    results.map(({ part }) => part.condition),
  );
  const entries = results.map((result) => {
    const { part, value, level } = result;
    const photos = state.photos.filter(({ survey }) => survey === part.uuid).map(({ uuid }) => uuid);
    const summary = { condition: part.condition, text: figure(value) + part.count.unit_label, level };
    return { uuid: part.uuid, body: { ...bodyOf(draft.body, result), task, photos }, summary };
  });
  if (!(await endDraft(draft, entries))) return;
  await startCheck();
  location.hash = "tasks";
}

watch(["drafts", "cooperative", "work"], draw);
$("result-stage").addEventListener("change", () => editSheet((sheet) => (sheet.stage = $("result-stage").value)));
$("survey-note").addEventListener("input", () => editSheet((sheet) => (sheet.note = $("survey-note").value)));
$("result-back").addEventListener("click", () => editSheet((sheet) => (sheet.finished = false)));
$("save-survey").addEventListener("click", ({ detail }) => detail > 1 || finish());
