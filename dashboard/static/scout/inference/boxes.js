// The twin of paddyvision/boxes.py.

/**
 * @typedef {{ data: Float32Array, dims: readonly number[] }} Output
 * @typedef {{ kind: number, confidence: number, box: number[] }} Found
 */

const FAINTEST = 0.001;
const MAX_CANDIDATES = 3000;
const MAX_BOXES = 300;

/**
 * Boxes from a tensor whose columns are x, y, width, height and a score for each class.
 * @param {Output} output @param {number} classes @param {(x: number, y: number) => number[]} toShares
 */
export function candidates({ data, dims }, classes, toShares) {
  const cells = dims[2];
  const found = [];
  for (let kind = 0; kind < classes; kind++) {
    for (let cell = 0; cell < cells; cell++) {
      const confidence = data[(4 + kind) * cells + cell];
      if (!(confidence >= FAINTEST)) continue;
      const [x, y, width, height] = [0, 1, 2, 3].map((row) => data[row * cells + cell]);
      const box = [...toShares(x - width / 2, y - height / 2), ...toShares(x + width / 2, y + height / 2)];
      found.push({ kind, confidence, box });
    }
  }
  return found;
}

/** @param {number[]} a @param {number[]} b */
function overlapOf(a, b) {
  /** @param {number} axis */
  const span = (axis) => Math.max(0, Math.min(a[axis + 2], b[axis + 2]) - Math.max(a[axis], b[axis]));
  /** @param {number[]} box */
  const area = (box) => (box[2] - box[0]) * (box[3] - box[1]);
  const shared = span(0) * span(1);
  return shared / (area(a) + area(b) - shared + 1e-12);
}

/** @param {Found[]} found @param {number} overlap */
export function suppress(found, overlap) {
  /** @type {Found[]} */
  const kept = [];
  for (const next of found.sort((a, b) => b.confidence - a.confidence).slice(0, MAX_CANDIDATES)) {
    if (!kept.some(({ kind, box }) => kind === next.kind && overlapOf(box, next.box) > overlap)) kept.push(next);
    if (kept.length === MAX_BOXES) break;
  }
  return kept;
}
