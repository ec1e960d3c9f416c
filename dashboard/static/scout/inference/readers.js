// The twin of paddyvision/readers.py, without tiles.
import { Tensor } from "../../vendor/onnxruntime-web-1.31.1/ort.wasm.bundle.min.mjs";
import { candidates } from "./boxes.js";
import { resized } from "./pictures.js";

/** @import { Found, Output } from "./boxes.js" */
/** @import { Picture } from "./pictures.js" */
/**
 * @typedef {import("../../vendor/onnxruntime-web-1.31.1/ort.wasm.bundle.min.mjs").InferenceSession} Session
 * @typedef {{ scores: number[], found: Found[], reason: string | null }} Reading
 * @typedef {{ overview: number, detail: number, input: number[], classes: string[], plain?: boolean,
 *   format?: number, reasons?: string[], overlap: number,
 *   thresholds: Record<string, number>, box_thresholds: Record<string, number> }} Spec
 */

// A spec that an older app stored names neither its format nor these.
const FIRST_FORMAT = { format: 1, reasons: ["dark", "blank", "blurred", "not_crop"] };
const PADDING = 114;
const LIVE_OVERVIEW = 256;

/** @param {number[]} size @param {number} scale */
const viewSize = (size, scale) => size.map((side) => Math.max(1, Math.floor((side * scale) / 32 + 0.5)) * 32);

/** @param {number[]} size @param {number} overview */
function overviewSize([width, height], overview) {
  const scale = Math.min(overview / Math.sqrt(width * height), (2 * overview) / Math.max(width, height));
  return viewSize([width, height], scale);
}

/** @param {Session} session @param {Tensor} pixels @param {string[]} outputs */
async function run(session, pixels, outputs) {
  const answer = await session.run({ [session.inputNames[0]]: pixels }, outputs);
  return /** @type {Record<string, Output>} */ (/** @type {unknown} */ (answer));
}

export class PaddyReader {
  /** @param {Session} session @param {Spec} spec */
  constructor(session, spec) {
    this.session = session;
    this.spec = { ...FIRST_FORMAT, ...spec };
    this.classes = spec.classes;
    /** How long a photo need be. Only format 1 takes a second, closer look. */
    this.longest = this.spec.format === 1 ? spec.detail : Math.floor((spec.overview * 4) / 3);
  }

  /**
   * A live frame gets only an overview, and a smaller one than a photo's.
   * @param {number[]} size
   */
  quickSize(size) {
    return overviewSize(size, Math.min(this.spec.overview, LIVE_OVERVIEW));
  }

  /** @param {Picture} picture @param {{ quick: boolean }} options @returns {Promise<Reading>} */
  async read(picture, { quick }) {
    const size = [picture.width, picture.height];
    const longest = Math.max(...size);
    const detailed = !quick && this.spec.format === 1 && longest >= this.spec.detail;
    if (detailed) picture = resized(picture, viewSize(size, this.spec.detail / longest));
    const overview = quick ? picture : resized(picture, overviewSize(size, this.spec.overview));

    const { boxes, scores, faults } = await this.#run(["boxes", "scores", "faults"], overview);
    const reading = { scores: [...scores.data], found: this.#boxesIn(overview, boxes), reason: this.#reasonOf(faults) };
    if (detailed) {
      const fine = await this.#run(["fine_boxes", "fine_scores"], picture);
      reading.scores = reading.scores.map((score, index) => Math.max(score, fine.fine_scores.data[index]));
      reading.found = reading.found.concat(this.#boxesIn(picture, fine.fine_boxes));
    }
    return reading;
  }

  /** @param {Picture} picture */
  async reason(picture) {
    const overview = resized(picture, overviewSize([picture.width, picture.height], this.spec.overview));
    return this.#reasonOf((await this.#run(["faults"], overview)).faults);
  }

  /** @param {string[]} outputs @param {Picture} picture */
  #run(outputs, { width, height, data }) {
    const pixels = new Tensor("uint8", data, [1, height, width, 3]);
    return run(this.session, pixels, outputs);
  }

  /** @param {Picture} picture @param {Output} output */
  #boxesIn({ width, height }, output) {
    return candidates(output, this.classes.length, (x, y) => [x / width, y / height]);
  }

  /** @param {Output} faults */
  #reasonOf(faults) {
    return this.spec.reasons.find((_, index) => faults.data[index] >= 0.5) ?? null;
  }
}

/** An Ultralytics export knows only boxes, so `gate`, the shipped model, judges whether a photo is usable. */
export class YoloReader {
  /** @param {Session} session @param {Spec} spec @param {PaddyReader} gate */
  constructor(session, spec, gate) {
    this.session = session;
    this.spec = spec;
    this.gate = gate;
    // The spec gives each of the file's classes a condition, "other" or null, and several may share one.
    this.classes = [...new Set(spec.classes)].filter((name) => name && name !== "other");
    this.longest = spec.detail;
  }

  /** @param {number[]} size */
  quickSize(size) {
    const scale = this.#scaleFor(size);
    return size.map((side) => Math.max(1, Math.round(side * scale)));
  }

  /** @param {number[]} size */
  #scaleFor([width, height]) {
    return Math.min(this.spec.input[0] / width, this.spec.input[1] / height);
  }

  /** @param {Picture} picture @returns {Promise<Reading>} */
  async read(picture) {
    const { session, spec } = this;
    const size = [picture.width, picture.height];
    const fitted = resized(picture, this.quickSize(size));
    const left = Math.floor((spec.input[0] - fitted.width) / 2);
    const top = Math.floor((spec.input[1] - fitted.height) / 2);
    const outputs = await run(session, this.#padded(fitted, left, top), session.outputNames.slice(0, 1));
    const output = outputs[session.outputNames[0]];

    const scale = this.#scaleFor(size);
    /** @param {number} x @param {number} y */
    const toShares = (x, y) => [(x - left) / (size[0] * scale), (y - top) / (size[1] * scale)];
    const findings = [...this.classes, "other"];
    const found = candidates(output, spec.classes.length, toShares)
      .map((box) => ({ ...box, kind: findings.indexOf(spec.classes[box.kind]) }))
      .filter(({ kind }) => kind >= 0);
    const scores = findings.map(() => 0);
    for (const { kind, confidence } of found) scores[kind] = Math.max(scores[kind], confidence);
    return { scores, found, reason: await this.gate.reason(picture) };
  }

  /** @param {Picture} picture @param {number} left @param {number} top */
  #padded({ width, height, data }, left, top) {
    const size = this.spec.input;
    const plane = size[0] * size[1];
    const pixels = new Float32Array(3 * plane).fill(PADDING / 255);
    for (let y = 0, from = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const to = (top + y) * size[0] + left + x;
        for (let channel = 0; channel < 3; channel++) pixels[channel * plane + to] = data[from++] / 255;
      }
    }
    return new Tensor("float32", pixels, [1, 3, size[1], size[0]]);
  }
}
