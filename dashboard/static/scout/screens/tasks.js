// The day's tasks, in the order of a walk from where the scout stands.
import { plotWithId, turnTo } from "../check.js";
import { metresApart, metresTo, offset, walkFrom } from "../geometry.js";
import { $, dateLocale, distanceText, say, stamp, tell } from "../page.js";
import { state, update, watch } from "../state.js";
import { draftOf, openTasks, today } from "../work.js";
import { entryRow } from "./queue.js";
import { planSurvey } from "./setup.js";
import { planVisit } from "./visit.js";

/** @import { Fix, Plot } from "../geometry.js" */
/** @import { Task } from "../work.js" */

const LISTED = 40;
const REORDER_METRES = 100; // or the list would shuffle under a thumb at every step
const RECENT_MS = 3600 * 1000;
const TOGETHER_MS = 60 * 1000;

/** @type {Fix | null} */
let orderedFrom = null;

/** @param {Plot} plot */
function wayTo(plot) {
  if (!state.fix) return "";
  const [metres, [east, north]] = [metresTo(plot, state.fix), offset([plot.lon, plot.lat], state.fix)];
  const direction = say("compass").split(",")[Math.round(Math.atan2(east, north) / (Math.PI / 4) + 8) % 8].trim();
  return metres ? `${distanceText(metres)} ${direction}` : distanceText(0);
}

/** @param {string} kind @param {Plot} plot @param {() => void} plan */
async function begin(kind, plot, plan) {
  if (draftOf(kind)) {
    window.addEventListener("hashchange", () => update({ complaint: say("finish_first") }), { once: true });
    location.hash = kind;
    return;
  }
  await turnTo(plot);
  plan();
}

/** @param {{ task: Task, plot: Plot }} stop */
function cardFor({ task, plot }) {
  const card = stamp("task");
  card.root.dataset.task = String(task.id);
  card.plot.textContent = say("plot", plot);
  card.way.dataset.plot = String(plot.id);
  card.title.textContent = task.title;
  tell(card.note, task.note);
  const due = new Date(`${task.due_on}T12:00`).toLocaleDateString(dateLocale, {
    weekday: "short",
    day: "numeric",
    month: "short",
  });
  tell(card.due, task.due_on === today() ? "" : task.due_on < today() ? say("overdue", { day: due }) : due);
  card.due.classList.add(task.due_on < today() ? "state-bad" : "state-waiting");
  card.anybody.hidden = task.mine;
  // A recount that is made too soon would not answer it.
  card.buttons.hidden = task.from_day > today();
  card.count.addEventListener("click", () =>
    begin("survey", plot, () => planSurvey(task.conditions, task.id, task.unit)),
  );
  card.visit.hidden = Boolean(state.work?.need_a_count.includes(task.reason));
  card.visit.addEventListener("click", () => begin("visit", plot, () => planVisit(task.conditions[0] ?? "", task.id)));
  return card.root;
}

function draw() {
  if (!state.cooperative) return;
  const [plots, day] = [new Map(state.plots.map((plot) => [plot.id, plot])), today()];
  const stops = openTasks().flatMap((task) => {
    const plot = plots.get(task.plot);
    return plot ? [{ task, plot, lon: plot.lon, lat: plot.lat }] : [];
  });
  const [due, later] = [true, false].map((now) => stops.filter(({ task }) => task.due_on <= day === now));
  tell($("task-count"), String(due.length || ""));
  if (state.screen !== "tasks") return;
  orderedFrom = state.fix ?? orderedFrom;
  // A scout's own are never crowded out by those that anybody may take.
  const listed =
    due.length > LISTED ? [true, false].map((mine) => due.filter(({ task }) => task.mine === mine)) : [due];
  const walk = listed.flatMap((some) => (orderedFrom ? walkFrom(some, orderedFrom, LISTED) : some)).slice(0, LISTED);
  $("tasks").replaceChildren(...walk.map(cardFor));
  tell($("more-tasks"), due.length > LISTED ? say("more_tasks", { count: due.length - LISTED }) : "");
  $("no-tasks").hidden = due.length > 0 || !state.work;
  $("later").hidden = !later.length;
  $("later-tasks").replaceChildren(...later.slice(0, LISTED).map(cardFor));
  const done = state.entries.filter(({ takenAt }) => takenAt > Date.now() - RECENT_MS).reverse();
  $("done").hidden = !done.length;
  // Only what was saved last, so that the next task stays in view. The Outbox has the rest.
  const last = done.filter(({ takenAt }) => takenAt > done[0].takenAt - TOGETHER_MS);
  $("done-entries").replaceChildren(...last.slice(0, 3).map(entryRow));
  $("open-visit").hidden = !draftOf("visit");
  drawWays();
}

function drawWays() {
  for (const way of document.querySelectorAll("[data-plot]")) {
    const plot = plotWithId(Number(way.dataset.plot));
    if (plot) way.textContent = wayTo(plot);
  }
}

watch(["screen", "work", "entries", "plots"], draw);
watch(["fix"], () => {
  if (state.screen !== "tasks") return;
  if (state.fix && (!orderedFrom || metresApart(orderedFrom, state.fix) > REORDER_METRES)) draw();
  else drawWays();
});
