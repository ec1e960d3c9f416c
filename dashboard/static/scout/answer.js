// One answer for a plot, from the results of several photos.

/** @import { Result } from "./inference/verdict.js" */

export const LEAVES = 5;
// When just one photo shows a problem, a few more tell a stray leaf or a misreading from an attack.
const LEAVES_IN_DOUBT = 8;
const AGREEING = 2;

/**
 * `kind` is suspected, other, doubtful or clear, or null while more leaves are needed to say anything.
 * @param {Pick<Result, "verdict" | "conditions">[]} results
 */
export function answerFor(results) {
  const usable = results.filter(({ verdict }) => ["suspected", "other", "clear"].includes(verdict));
  const counts = new Map();
  for (const { verdict, conditions } of usable) {
    for (const name of verdict === "other" ? ["other"] : conditions) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const seen = [...counts].map(([name, count]) => ({ name, count })).sort((a, b) => b.count - a.count);
  const agreed = seen.filter(({ count }) => count >= AGREEING);
  const wanted = seen.length && !agreed.length ? LEAVES_IN_DOUBT : LEAVES;
  const complete = usable.length >= wanted;

  let kind = null;
  if (agreed.length) kind = agreed.some(({ name }) => name !== "other") ? "suspected" : "other";
  else if (complete) kind = seen.length ? "doubtful" : "clear";
  return { kind, seen, agreed, usable: usable.length, wanted, complete };
}
