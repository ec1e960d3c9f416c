import assert from "node:assert/strict";
import { test } from "node:test";
import { Room } from "../../dashboard/static/dashboard/map-marks.js";

test("a label never covers another, or trouble, or leaves the map", () => {
  const room = new Room(200, 100);
  room.keepClear(170, 50, 20, 20);
  const asked = [50, 70, 110, 150, 15].map((x) => room.take(x, 50, 40, 20));
  assert.deepEqual(asked, [true, false, true, false, false]);
});
