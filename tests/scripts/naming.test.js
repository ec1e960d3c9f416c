import assert from "node:assert/strict";
import { test } from "node:test";
import { passBoxesOn } from "../../detection/static/detection/naming.js";

for (const [name, before, ticked, byHand, after] of [
  ["boxes follow a change of problem", "aa", "b", "b", "bb"],
  ["a second problem takes no boxes from the first", "aa", "ab", "b", "aa"],
  ["with nothing ticked they wait", "aa", "", "b", "aa"],
  ["the model's other finding does not inherit a rejected one's", "a", "b", "", "a"],
  ["nor does a problem with boxes of its own", "ab", "b", "b", "ab"],
  ["they follow a change of mind", "bb", "a", "ba", "aa"],
]) {
  test(name, () => {
    const boxes = [...before].map((condition) => ({ condition }));
    passBoxesOn(boxes, [...ticked], [...byHand]);
    assert.equal(boxes.map(({ condition }) => condition).join(""), after);
  });
}
