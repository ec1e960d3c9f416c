import assert from "node:assert/strict";
import { test } from "node:test";
import { answerFor } from "../../dashboard/static/scout/answer.js";

const VERDICTS = ["clear", "other", "unusable"];
const resultOf = (seen) =>
  VERDICTS.includes(seen) ? { verdict: seen, conditions: [] } : { verdict: "suspected", conditions: [seen] };
const clear = (count) => Array(count).fill("clear");

for (const [name, photos, kind, wanted] of [
  ["four clear leaves say nothing yet", clear(4), null, 5],
  ["five clear leaves are enough", clear(5), "clear", 5],
  ["an unusable photo is no clear leaf", [...clear(4), "unusable"], null, 5],
  ["one bad leaf lengthens the walk", [...clear(4), "tungro"], null, 8],
  ["one bad leaf in eight is too little", [...clear(7), "tungro"], "doubtful", 8],
  ["two leaves that disagree name nothing", ["hispa", "tungro"], null, 8],
  ["two leaves that agree name it", ["tungro", "tungro"], "suspected", 5],
  ["two of unnamed damage are damage", ["other", "other"], "other", 5],
]) {
  test(name, () => {
    const answer = answerFor(photos.map(resultOf));
    assert.deepEqual([answer.kind, answer.wanted], [kind, wanted]);
  });
}
