// A look with no count, or a note.
import { startCheck } from "../check.js";
import { $, say, tell } from "../page.js";
import { state, watch } from "../state.js";
import { doubtAbout, draftOf, endDraft, keepDraft, newDraft, problems } from "../work.js";

const FIELDS = ["finding", "condition", "note"];
const BLANK = { finding: "", condition: "", note: "", task: null };

const form = $("visit");
let planned = /** @type {{ condition: string, task: number | null }} */ (BLANK);

/** @param {string} condition @param {number} task */
export function planVisit(condition, task) {
  planned = { ...BLANK, condition, task };
  location.hash = "visit";
}

function draw() {
  if (state.screen !== "visit") return;
  form.hidden = !state.check;
  const options = problems().map(({ key, name }) => new Option(name, key));
  if ($("visit-problems").textContent !== options.map(({ text }) => text).join(""))
    $("visit-problems").replaceChildren(...options);
  const body = draftOf("visit")?.body ?? planned;
  for (const name of FIELDS) if (form.elements[name].value !== body[name]) form.elements[name].value = body[name];
  $("discard-visit").hidden = !draftOf("visit");
  tell($("visit-fault"), "");
}

function keepTyping() {
  const draft = draftOf("visit") ?? newDraft("visit", planned);
  const typed = Object.fromEntries(FIELDS.map((name) => [name, form.elements[name].value]));
  planned = BLANK;
  keepDraft({ ...draft, body: { ...draft.body, ...typed } });
}

async function finish() {
  const draft = draftOf("visit");
  const { finding, condition, note, task } = draft?.body ?? BLANK;
  const faults = {
    need_finding: !finding && !note.trim(),
    need_found: finding === "present" && !condition,
    need_plot: !draft?.plot,
    need_answer: draft && doubtAbout(draft),
  };
  const [fault] = Object.entries(faults).find(([, applies]) => applies) ?? [];
  if (fault || !draft) return tell($("visit-fault"), say(fault ?? "need_finding"));
  // A note alone does not answer a task.
  const body = { finding, condition, note, task: finding ? task : null };
  if (!(await endDraft(draft, [{ body, summary: { condition, text: say(`finding_${finding || "none"}`) } }]))) return;
  await startCheck();
  location.hash = "tasks";
}

watch(["screen"], () => state.screen === "visit" || (planned = BLANK));
watch(["screen", "drafts", "work", "check"], draw);
form.addEventListener("input", keepTyping);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  finish();
});
$("discard-visit").addEventListener("click", () => {
  const draft = draftOf("visit");
  if (draft && window.confirm(say("discard_warning"))) endDraft(draft, []);
});
