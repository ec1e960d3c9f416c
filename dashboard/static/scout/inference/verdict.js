// The twin of paddyvision/detector.py.
import { suppress } from "./boxes.js";
import { CONDITIONS, FINDINGS } from "./readers.js";

/** @import { Reading, Spec } from "./readers.js" */
/**
 * @typedef {{ verdict: string, conditions: string[], boxes: { condition: string, confidence: number, box: number[] }[],
 *   reason?: string | null, scores?: Record<string, number>, size?: number[] }} Result
 */

/** @param {Reading} reading @param {Spec} spec @param {number[]} size @returns {Result} */
export function resultOf({ scores, found, reason }, spec, size) {
  if (!scores.every(Number.isFinite)) throw new Error("The model's output holds values that are not numbers.");
  const score = Object.fromEntries(FINDINGS.map((name, index) => [name, Number(scores[index].toFixed(4))]));
  const seen = reason ? [] : FINDINGS.filter((name) => score[name] >= spec.thresholds[name]);
  const conditions = seen.filter((name) => name !== "other").sort((a, b) => score[b] - score[a] || a.localeCompare(b));
  let verdict = seen.length ? "other" : "clear";
  if (conditions.length) verdict = "suspected";
  if (reason) verdict = "unusable";

  const boxes = suppress(
    conditions.flatMap((name) => evidenceFor(name, found, spec)),
    spec.overlap,
  ).map(({ kind, confidence, box }) => ({
    condition: CONDITIONS[kind],
    confidence,
    box: box.map((share, index) => share * size[index % 2]),
  }));
  return { verdict, conditions, boxes, reason, scores: score, size };
}

/** @param {string} condition @param {Reading["found"]} found @param {Spec} spec */
function evidenceFor(condition, found, spec) {
  const own = found
    .filter(({ kind }) => CONDITIONS[kind] === condition)
    .map((one) => ({ ...one, box: one.box.map((share) => Math.min(1, Math.max(0, share))) }))
    .filter(({ box }) => box[2] > box[0] && box[3] > box[1]);
  // The best box shows even when it is faint: a verdict must point at something.
  const best = own.reduce((most, { confidence }) => Math.max(most, confidence), 0);
  return own.filter(({ confidence }) => confidence >= Math.min(spec.box_thresholds[condition], best));
}
