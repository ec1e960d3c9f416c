import assert from "node:assert/strict";
import { test } from "node:test";
import { metresAmiss, metresTo, plotAt, walkFrom } from "../../dashboard/static/scout/geometry.js";
import { at, plot, square } from "./support/field.js";

test("the way to a plot is to its nearest edge or corner, and nothing inside it", () => {
  const ways = [at(5, 5), at(50, 0), at(23, 24)].map((place) => Math.round(metresTo(plot(1, 0, 0), place)));
  assert.deepEqual(ways, [0, 30, 5]);
});

test("a pond in a plot is outside it", () => {
  assert.equal(Math.round(metresTo(plot(1, 0, 0, 200, [square(0, 0, 80)]), at(0, 0))), 40);
});

test("a scout on the bund is in the plot, and one further off is in none", () => {
  const plots = [plot(1, 0, 0)];
  assert.equal(plotAt(plots, at(44, 0)).id, 1);
  assert.equal(plotAt(plots, at(46, 0)), null);
});

test("of two overlapping plots the smaller is chosen", () => {
  assert.equal(plotAt([plot(1, 0, 0, 200), plot(2, 10, 0)], at(5, 0)).id, 2);
});

test("GPS contradicts a plot only beyond its own error, and not where the scout vouched for it", () => {
  const amiss = (fix, vouchedAt) => Math.round(metresAmiss(plot(1, 0, 0), fix, vouchedAt));
  assert.deepEqual([amiss(at(80, 0, 40)), amiss(at(80, 0)), amiss(null)], [0, 60, 0]);
  assert.deepEqual([amiss(at(890, 0), at(880, 0)), amiss(at(890, 0), at(0, 0))], [0, 870]);
});

test("a walk goes on from each stop, not out from the start", () => {
  const stops = [plot(1, -150, 0), plot(2, 200, 0), plot(3, 100, 0)];
  assert.deepEqual(
    walkFrom(stops, at(0, 0), 3).map(({ id }) => id),
    [3, 2, 1],
  );
});
