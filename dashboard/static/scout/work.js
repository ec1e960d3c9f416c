// The tasks and the counting rules that the phone holds, and the drafts that are made from them.
import { plotWithId } from "./check.js";
import { metresAmiss } from "./geometry.js";
import { language, say } from "./page.js";
import { reloadEntries, state, update, watch } from "./state.js";
import { newUuid, save } from "./store.js";

/** @import { Entry } from "./store.js" */
/**
 * @typedef {{ unit: string, unit_label: string, what: string, how: string, grades: string, sample: number | null,
 *   thresholds: Record<string, number>, checked: boolean }} Count
 * @typedef {{ key: string, name: string, counts: Count[] }} Problem
 * @typedef {{ id: number, plot: number, reason: string, title: string, conditions: string[], from_day: string,
 *   unit: string, due_on: string, mine: boolean, note: string }} Task
 * @typedef {{ time_zone: string, stages: Record<number, string>, need_a_count: string[], askedAt: number,
 *   problems: Record<string, Problem[]>, tasks: Record<string, Task[]> }} Work
 */

export const problems = () => state.work?.problems[language] ?? [];
/** @param {string} key */
export const problemName = (key) => problems().find((problem) => problem.key === key)?.name ?? key;

/** The cooperative's day, as 2026-05-31. */
export function today() {
  const now = Date.now() + (state.account.clockError ?? 0);
  return new Date(now).toLocaleDateString("sv", { timeZone: state.work?.time_zone });
}

/** Without those that were done on this phone, until the server has had its say on them. */
export function openTasks() {
  const { work, entries } = state;
  const pending = entries.filter(
    (entry) => entry.state === "waiting" || (entry.state === "sent" && Number(entry.sentAt) >= Number(work?.askedAt)),
  );
  const done = new Set(pending.map((entry) => entry.body.task));
  return (work?.tasks[language] ?? []).filter((task) => !done.has(task.id));
}

/**
 * The task that counts of these problems answer in full, if possible the one that the scout set out to do.
 * @param {Entry} draft @param {string[]} conditions
 */
export function taskAnswered({ plot, body }, conditions) {
  const fitting = openTasks().filter(
    (task) =>
      task.plot === plot?.id &&
      task.from_day <= today() &&
      (task.id === body.task || task.conditions.length) &&
      task.conditions.every((key) => conditions.includes(key)),
  );
  return (fitting.find(({ id }) => id === body.task) ?? fitting[0])?.id ?? null;
}

/** @param {string} kind */
export function draftOf(kind) {
  return state.drafts.find((draft) => draft.kind === kind && draft.cooperative === state.cooperative?.slug);
}

/**
 * In the plot of the current check.
 * @param {Entry["kind"]} kind @param {object} body @returns {Entry}
 */
export function newDraft(kind, body) {
  const { account, cooperative, check, fix } = state;
  const placed = Boolean(fix && check.plot) && !metresAmiss(plotWithId(check.plot?.id), fix, check.chosenAt);
  const owner = { user: account.id, cooperative: cooperative.slug };
  return {
    uuid: newUuid(),
    kind,
    ...owner,
    plot: check.plot,
    placed,
    takenAt: Date.now(),
    state: "draft",
    attempts: 0,
    body,
  };
}

/**
 * Until GPS or the scout has vouched for a draft's plot, how far GPS puts the phone from it.
 * @param {Entry} draft
 */
export const doubtAbout = (draft) => (draft.placed ? 0 : metresAmiss(plotWithId(draft.plot?.id), state.fix));

/** @param {Entry} draft */
const othersThan = (draft) => state.drafts.filter(({ uuid }) => uuid !== draft.uuid);

/**
 * Called at every tap.
 * @param {Entry} draft
 */
export function keepDraft(draft) {
  update({ drafts: [...othersThan(draft), draft] });
  return save("entries", [draft]).catch(complain);
}

/**
 * Puts these entries in the draft's place: with none, it is thrown away. Resolves to whether that worked.
 * @param {Entry} draft @param {Partial<Entry>[]} finished
 */
export async function endDraft(draft, finished) {
  const waiting = finished.map((own) => ({ ...draft, ...own, state: /** @type {const} */ ("waiting") }));
  update({ drafts: othersThan(draft) }); // at once, so that a second tap finds nothing to save
  try {
    await save("entries", waiting, draft.uuid);
  } catch (error) {
    update({ drafts: [...state.drafts, draft] });
    complain(error);
    return false;
  }
  navigator.storage?.persist?.();
  await reloadEntries();
  return true;
}

/** @param {unknown} error */
function complain(error) {
  console.warn(error);
  update({ complaint: say("not_kept_full") });
}

watch(["fix"], () => {
  for (const draft of state.drafts) {
    if (state.fix && !draft.placed && plotWithId(draft.plot?.id) && !doubtAbout(draft))
      keepDraft({ ...draft, placed: true });
  }
});
