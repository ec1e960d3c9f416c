// A survey while it is being made: one walk through the sample points, counting one or more problems at each.
import { GRADES, levelOf, pool, sum } from "./sums.js";

/** @import { Count } from "../work.js" */
/**
 * A part is one problem, counted in one way. It carries its own rules, so that news from the server cannot change
 * them half way. `tallies` are the numbers on the counters at each point.
 * @typedef {{ uuid: string, condition: string, count: Count, tallies: Record<string, number>[] }} Part
 * @typedef {{ graded: boolean, method: string, hills: string, frame: string }} Habits How this scout counts
 * @typedef {Habits & { finished: boolean, parts: Part[], stage: string, step: number,
 *   reached: number, task: number | null, note: string, lost: string[] }} Sheet
 * The steps run through the parts at each point in turn. Those before `reached` are done.
 */

export const POINTS = 10;
export const HILLS = 10;
export const MOST = 99_999;

/** @param {string} text With a decimal point or a comma */
const decimalIn = (text) => (/^\s*\d*[.,]?\d+\s*$/.test(text) ? Number(text.replace(",", ".")) : Number.NaN);
/** @param {Part} part */
export const isDensity = (part) => part.count.unit === "per_m2";
/** @param {Sheet} sheet @param {Part} part */
export const isGraded = (sheet, part) => sheet.graded && Boolean(part.count.grades);
/** @param {Sheet} sheet */
export const stepsOf = (sheet) => POINTS * sheet.parts.length;

/**
 * The square metres that one point covers, or NaN.
 * @param {Habits} habits
 */
export function areaOf({ method, hills, frame }) {
  if (method === "hills")
    return decimalIn(hills) >= 5 && decimalIn(hills) <= 200 ? HILLS / decimalIn(hills) : Number.NaN;
  return method === "frame" && decimalIn(frame) >= 0.01 && decimalIn(frame) <= 25 ? decimalIn(frame) : Number.NaN;
}

/**
 * The key of the sentence that says why counting cannot begin.
 * @param {Sheet} sheet
 */
export function setupFault(sheet) {
  if (!sheet.parts.length) return "need_problem";
  if (!sheet.stage) return "need_stage";
  if (sheet.parts.some(isDensity) && !areaOf(sheet)) return `need_${sheet.method || "method"}`;
  return "";
}

/**
 * The current step. Its tally starts with as many examined as at the point before.
 * @param {Sheet} sheet
 */
export function stepOf({ parts, step }) {
  const [part, point] = [parts[step % parts.length], Math.floor(step / parts.length)];
  part.tallies[point] ??= isDensity(part)
    ? {}
    : { examined: part.tallies[point - 1]?.examined ?? part.count.sample ?? 0 };
  return { part, point, tally: part.tallies[point] };
}

/**
 * A tally as the server takes it.
 * @param {Sheet} sheet @param {Part} part @param {Record<string, number>} tally @returns {Record<string, number>}
 */
export function pointOf(sheet, part, tally) {
  if (isDensity(part)) return { count: tally.count ?? 0, area_m2: areaOf(sheet) };
  if (!isGraded(sheet, part)) return { examined: tally.examined, affected: tally.affected ?? 0 };
  const grades = Object.fromEntries(GRADES.map((grade) => [`grade${grade}`, tally[`grade${grade}`] ?? 0]));
  return { examined: tally.examined, affected: sum(Object.values(grades)), ...grades };
}

/**
 * The key of the sentence that says what is wrong at the current step.
 * @param {Sheet} sheet
 */
export function stepFault(sheet) {
  const { part, tally } = stepOf(sheet);
  const { examined, affected } = pointOf(sheet, part, tally);
  if (examined === 0) return "need_examined";
  return affected > examined ? "too_many_affected" : "";
}

/**
 * For each part that has a finished point. A point that was only looked at never counts as a zero.
 * @param {Sheet} sheet
 */
export function resultsOf(sheet) {
  return sheet.parts.flatMap((part, place) => {
    const done = part.tallies.filter((_, point) => point * sheet.parts.length + place < sheet.reached);
    if (!done.length) return [];
    const points = done.map((tally) => pointOf(sheet, part, tally));
    const [sums, threshold] = [pool(points), part.count.thresholds[sheet.stage]];
    return [{ part, points, ...sums, threshold, level: levelOf(sums.value, threshold) }];
  });
}

/**
 * What the server is sent for one result.
 * @param {Sheet} sheet @param {ReturnType<typeof resultsOf>[number]} result
 */
export function bodyOf(sheet, { part, points }) {
  const hills = isDensity(part) && sheet.method === "hills" ? decimalIn(sheet.hills) : null;
  const { stage, note } = sheet;
  return { condition: part.condition, stage, points, note, hills_per_m2: hills, lost: sheet.lost.includes(part.uuid) };
}
