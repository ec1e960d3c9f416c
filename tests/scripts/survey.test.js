import assert from "node:assert/strict";
import { test } from "node:test";
import { areaOf, resultsOf, setupFault, stepFault, stepOf } from "../../dashboard/static/scout/survey/sheet.js";
import { levelOf, pool } from "../../dashboard/static/scout/survey/sums.js";

const part = (unit, tallies = [], more = {}) => ({
  count: { unit, grades: "", sample: null, thresholds: { booting: 10 }, ...more },
  tallies,
});
const sheet = (parts, more) => ({
  parts,
  stage: "booting",
  step: 0,
  reached: 0,
  method: "frame",
  frame: "0.2",
  ...more,
});

test("totals are divided, rather than the points' shares averaged", () => {
  assert.equal(
    pool([
      { examined: 10, affected: 5 },
      { examined: 90, affected: 5 },
    ]).value,
    10,
  );
});

test("a value that only equals the threshold is not over it", () => {
  const frames = Array.from({ length: 10 }, (_, point) => ({ count: point < 6 ? 1 : 0, area_m2: 0.2 }));
  assert.equal(levelOf(pool(frames).value, 3), "light");
});

test("an area is read with a comma or a point, and nonsense is refused", () => {
  assert.deepEqual(
    ["0,25", ".5", "40", "", "1.2.3"].map((frame) => areaOf({ method: "frame", frame })),
    [0.25, 0.5, Number.NaN, Number.NaN, Number.NaN],
  );
  assert.equal(areaOf({ method: "hills", hills: "40" }), 0.25);
});

test("a density cannot be counted until its area is known", () => {
  assert.equal(setupFault(sheet([part("per_m2")], { method: "" })), "need_method");
  assert.equal(setupFault(sheet([part("percent")], { method: "" })), "");
});

test("a point starts with as many examined as the last, and none affected", () => {
  assert.deepEqual(stepOf(sheet([part("percent", [{ examined: 35, affected: 4 }])], { step: 1 })).tally, {
    examined: 35,
  });
  assert.equal(stepFault(sheet([part("percent")])), "need_examined");
});

test("a point that was reached but not counted is no zero", () => {
  const parts = [part("per_m2", [{ count: 4 }, { count: 2 }]), part("per_m2", [{ count: 1 }, {}])];
  assert.deepEqual(
    resultsOf(sheet(parts, { reached: 3 })).map(({ value }) => value),
    [15, 5],
  );
});
