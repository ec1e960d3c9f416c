// Pixels as the server would have them.

/** @typedef {{ width: number, height: number, data: Uint8Array }} Picture Its data is RGB. */

/**
 * The same whole-factor reduction as paddyvision.decoding gives a JPEG.
 * @param {number[]} size @param {number} longest
 */
export function reducedSize([width, height], longest) {
  const room = Math.max(width, height) / longest;
  const draft = [8, 4, 2].find((factor) => factor <= room) ?? 1;
  const factor = draft * Math.max(1, Math.floor(room / draft));
  return [Math.ceil(width / factor), Math.ceil(height / factor)];
}

/** @param {ImageBitmap} bitmap @param {number[]} size @param {ImageSmoothingQuality} quality @returns {Picture} */
export function pictureOf(bitmap, [width, height], quality) {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("There is no memory left for a picture.");
  context.fillStyle = "white"; // what shows through a transparent file
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = quality;
  context.drawImage(bitmap, 0, 0, width, height);
  const rgba = context.getImageData(0, 0, width, height).data;
  const data = new Uint8Array(width * height * 3);
  for (let from = 0, to = 0; to < data.length; from += 4, to += 3) {
    data[to] = rgba[from];
    data[to + 1] = rgba[from + 1];
    data[to + 2] = rgba[from + 2];
  }
  return { width, height, data };
}

/**
 * Pillow's bilinear filter. A canvas scales differently in each browser, and the blur test would notice.
 * @param {Picture} picture @param {number[]} size
 */
export function resized(picture, [width, height]) {
  if (picture.width === width && picture.height === height) return picture;
  return rowsResizedAndTurned(rowsResizedAndTurned(picture, width), height);
}

/**
 * Turning the result lets the second call do the columns.
 * @param {Picture} picture @param {number} length
 */
function rowsResizedAndTurned({ width, height, data }, length) {
  const output = new Uint8Array(length * height * 3);
  const step = width / length;
  const reach = Math.max(step, 1);
  for (let x = 0, to = 0; x < length; x++) {
    const centre = (x + 0.5) * step;
    const first = Math.max(0, Math.floor(centre - reach + 0.5));
    const count = Math.min(width, Math.floor(centre + reach + 0.5)) - first;
    const weights = Float64Array.from({ length: count }, (_, tap) =>
      Math.max(0, 1 - Math.abs(first + tap + 0.5 - centre) / reach),
    );
    const total = weights.reduce((sum, weight) => sum + weight);
    for (let y = 0; y < height; y++) {
      for (let channel = 0; channel < 3; channel++) {
        const from = (y * width + first) * 3 + channel;
        let sum = 0;
        for (let tap = 0; tap < count; tap++) sum += weights[tap] * data[from + tap * 3];
        output[to++] = sum / total + 0.5;
      }
    }
  }
  return { width: height, height: length, data: output };
}
