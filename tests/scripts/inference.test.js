import assert from "node:assert/strict";
import { test } from "node:test";
import { suppress } from "../../dashboard/static/scout/inference/boxes.js";
import { reducedSize, resized } from "../../dashboard/static/scout/inference/pictures.js";
import { PaddyReader } from "../../dashboard/static/scout/inference/readers.js";
import { resultOf } from "../../dashboard/static/scout/inference/verdict.js";

const classes = ["leaf_blast", "brown_spot", "bacterial_blight", "leaf_folder"];
const each = (value) => Object.fromEntries([...classes, "other"].map((name) => [name, value]));
const spec = { classes, thresholds: each(0.5), box_thresholds: each(0.3), overlap: 0.5 };
const read = (scores, more) => resultOf({ scores, found: [], reason: null, ...more }, { spec, classes }, [200, 100]);

test("a name outranks other damage, and a fault outranks both", () => {
  assert.equal(read([0, 0, 0, 0, 0.49]).verdict, "clear");
  assert.equal(read([0, 0, 0, 0, 0.5]).verdict, "other");
  assert.deepEqual(read([0.6, 0, 0.9, 0, 1]).conditions, ["bacterial_blight", "leaf_blast"]);
  assert.equal(read([1, 0, 0, 0, 1], { reason: "dark" }).verdict, "unusable");
});

test("a score that is no number is never read as healthy", () => {
  assert.throws(() => read([Number.NaN, 0, 0, 0, 0]), /not numbers/);
});

test("the best box shows even when it is faint, cut to the photo", () => {
  const found = [0.2, 0.1].map((confidence) => ({ kind: 1, confidence, box: [-1, 0, confidence, 0.5] }));
  assert.deepEqual(read([0, 1, 0, 0, 0], { found }).boxes, [
    { condition: "brown_spot", confidence: 0.2, box: [0, 0, 40, 50] },
  ]);
});

test("a box hides a weaker one of its own kind only", () => {
  const found = [0, 0, 1].map((kind, index) => ({ kind, confidence: index, box: [0, 0, 1, 1] }));
  assert.deepEqual(
    suppress(found, 0.5).map(({ confidence }) => confidence),
    [2, 1],
  );
});

test("a picture is reduced by a whole factor that leaves it large enough", () => {
  assert.deepEqual(reducedSize([4000, 3000], 640), [1000, 750]);
  assert.deepEqual(reducedSize([600, 400], 640), [600, 400]);
});

test("resizing gives Pillow's bilinear values", () => {
  const data = Uint8Array.from([0, 100, 200, 40].flatMap((grey) => [grey, grey, grey]));
  assert.deepEqual([...resized({ width: 4, height: 1, data }, [2, 1]).data], [71, 71, 71, 117, 117, 117]);
});

test("the classes are the model's own, in its order, and a name needs no box", () => {
  const own = {
    classes: ["tungro", "hispa", "rats"],
    spec: { thresholds: { tungro: 0.9, hispa: 0.3, rats: 1, other: 0.5 }, box_thresholds: {} },
  };
  const named = resultOf({ scores: [0.8, 0.4, 0, 1], found: [] }, own, [1, 1]);
  assert.deepEqual([named.conditions, named.boxes, named.likeliest], [["hispa"], [], []]);
  assert.deepEqual(resultOf({ scores: [0.2, 0.1, 0.4, 1], found: [] }, own, [1, 1]).likeliest, ["rats", "tungro"]);
});

for (const [name, own, reason, runs] of [
  ["format 2 takes one look, and names its own faults", { format: 2, reasons: ["dark", "far"] }, "far", 1],
  ["a spec that names no format is of the first", {}, "blank", 2],
]) {
  test(name, async (context) => {
    const [boxes, scores] = [{ data: [], dims: [1, 8, 0] }, { data: [0, 0, 0, 0, 0] }];
    const run = context.mock.fn(async () => ({
      boxes,
      scores,
      fine_boxes: boxes,
      fine_scores: scores,
      faults: { data: [0, 1] },
    }));
    const reader = new PaddyReader({ run, inputNames: ["pixels"] }, { ...spec, overview: 32, detail: 64, ...own });
    const reading = await reader.read({ width: 64, height: 64, data: new Uint8Array(64 * 64 * 3) }, { quick: false });
    assert.deepEqual([reading.reason, run.mock.callCount()], [reason, runs]);
  });
}
