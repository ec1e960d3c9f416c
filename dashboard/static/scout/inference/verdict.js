// The twin of paddyvision/detector.py.
import { suppress } from "./boxes.js";

/** @import { Reading, Spec } from "./readers.js" */
/**
 * @typedef {{ verdict: string, conditions: string[], boxes: { condition: string, confidence: number, box: number[] }[],
 *   likeliest?: string[], reason?: string | null, scores?: Record<string, number>, size?: number[] }} Result
 */

/** @param {Reading} reading @param {{ spec: Spec, classes: string[] }} reader @param {number[]} size @returns {Result} */
export function resultOf({ scores, found, reason }, { spec, classes }, size) {
  const findings = [...classes, "other"];
  if (!scores.every(Number.isFinite)) throw new Error("The model's output holds values that are not numbers.");
  const score = Object.fromEntries(findings.map((name, index) => [name, Number(scores[index].toFixed(4))]));
  const seen = reason ? [] : findings.filter((name) => score[name] >= spec.thresholds[name]);
  const conditions = seen.filter((name) => name !== "other").sort((a, b) => score[b] - score[a] || a.localeCompare(b));
  let verdict = seen.length ? "other" : "clear";
  if (conditions.length) verdict = "suspected";
  if (reason) verdict = "unusable";

  const boxes = suppress(
    conditions.flatMap((name) => evidenceFor(classes.indexOf(name), found, spec.box_thresholds[name])),
    spec.overlap,
  ).map(({ kind, confidence, box }) => ({
    condition: classes[kind],
    confidence,
    box: box.map((share, index) => share * size[index % 2]),
  }));
  const likeliest = verdict === "other" ? [...classes].sort((a, b) => score[b] - score[a]).slice(0, 2) : [];
  return { verdict, conditions, likeliest, boxes, reason, scores: score, size };
}

/** @param {number} kind @param {Reading["found"]} found @param {number} threshold */
function evidenceFor(kind, found, threshold) {
  const own = found
    .filter((one) => one.kind === kind)
    .map((one) => ({ ...one, box: one.box.map((share) => Math.min(1, Math.max(0, share))) }))
    .filter(({ box }) => box[2] > box[0] && box[3] > box[1]);
  // The best box shows even when it is faint: a verdict should point at something.
  const best = own.reduce((most, { confidence }) => Math.max(most, confidence), 0);
  return own.filter(({ confidence }) => confidence >= Math.min(threshold, best));
}
