// Takes a photo in: saved first, so that no crash loses it, and then read.
import { checkForPhoto, metresInDoubt, photosOfCheck } from "./check.js";
import { detect } from "./engine.js";
import { captureOf } from "./exif.js";
import { say } from "./page.js";
import { reloadPhotos, state, update, watch } from "./state.js";
import { amend, fileOf, keepFile, newUuid, save } from "./store.js";

/** @import { Origin, Photo } from "./store.js" */
/** @typedef {Pick<Photo, "survey" | "plot">} Counting The survey that a photo is taken for. */

const MAX_BYTES = 30 * 1024 * 1024; // the server's limit
const UPLOAD_PIXELS = 1920;
const PREVIEW_PIXELS = 800;

/** @type {Promise<unknown>} */
let turn = Promise.resolve();

/**
 * One photo at a time: two decoded camera pictures may be more than a cheap phone can hold.
 * @param {() => Promise<unknown>} job
 */
function inTurn(job) {
  turn = turn.then(job).catch((error) => {
    console.warn(error);
    update({ complaint: say("not_saved") });
  });
  return turn;
}

/** @param {File} file @param {Counting} [counting] */
export function takeFromCamera(file, counting) {
  update({ complaint: "" });
  const position = state.fix && { lon: state.fix.lon, lat: state.fix.lat };
  const origin = { picked: false, takenAt: Date.now(), position };
  if (isFit(file)) inTurn(() => takeOne(file, origin, counting));
}

/**
 * @param {File[]} files
 * @param {(count: number) => Promise<number | null>} askWhen For files that do not say, as after a chat app
 */
export async function takeFromGallery(files, askWhen) {
  update({ complaint: "" });
  const found = [];
  for (const file of files.filter(isFit)) found.push({ file, ...(await captureOf(file)) });
  const undated = found.filter(({ takenAt }) => !takenAt).length;
  const told = (undated && (await askWhen(undated))) || 0;
  const picks = found.map((pick) => ({ ...pick, takenAt: pick.takenAt || told })).filter(({ takenAt }) => takenAt);
  // Walk by walk. Photos with no position come last, so that they stay on the screen until they have a plot.
  picks.sort((a, b) => Number(!a.position) - Number(!b.position) || a.takenAt - b.takenAt);
  /** @type {(string | void)[]} */
  const added = [];
  for (const { file, ...capture } of picks) {
    inTurn(async () => added.push(await takeOne(file, { picked: true, ...capture })));
  }
  await turn;
  const count = added.filter((uuid) => uuid && !photosOfCheck().some((photo) => photo.uuid === uuid)).length;
  if (count) complain("picked_elsewhere", { count });
}

/** @param {string} key @param {object} values */
function complain(key, values) {
  update({ complaint: `${state.complaint} ${say(key, values)}`.trim() });
}

/** @param {File} file */
function isFit(file) {
  const looksLikePhoto = file.type.startsWith("image/") || !file.type || /\.hei[cf]$/i.test(file.name);
  if (!file.size || !looksLikePhoto) complain("not_a_photo", file);
  else if (file.size > MAX_BYTES) complain("file_too_large", file);
  else return true;
  return false;
}

/**
 * Resolves to the photo's UUID, unless the phone has it already.
 * @param {File} chosen @param {Origin} origin @param {Counting} [counting]
 */
async function takeOne(chosen, origin, counting) {
  // A copy, since Android withdraws the right to read a chosen file.
  const bytes = new Uint8Array(await chosen.arrayBuffer());
  const fingerprint = fingerprintOf(bytes);
  /** @param {Photo} photo */
  const isSame = (photo) => photo.fingerprint === fingerprint && photo.cooperative === state.cooperative.slug;
  if (state.photos.some(isSame)) return complain("repeat", chosen);
  const check = counting ? null : await checkForPhoto(origin);
  const held = check && metresInDoubt();

  const uuid = newUuid();
  const { file, preview } = await filesOf(new Blob([bytes], { type: chosen.type }), origin);
  /** @type {Photo} */
  const photo = {
    uuid,
    user: state.account.id,
    cooperative: state.cooperative.slug,
    name: chosen.name,
    fingerprint,
    ...origin,
    file: await keepFile(uuid, "file", file),
    preview: await keepFile(uuid, "preview", preview),
    state: "waiting",
    attempts: 0,
    result: null,
    check: check?.id ?? null,
    // GPS may have named the plot while the picture was being decoded.
    plot: check && !held ? (state.check.id === check.id ? state.check : check).plot : null,
    ...counting,
  };
  await save("photos", [photo]);
  navigator.storage?.persist?.();
  update({ shown: uuid });
  await reloadPhotos();
  await read(photo, file);
  return uuid;
}

/**
 * The server's JPEG of a photo that this browser cannot decode.
 * @param {Photo} photo @param {string} url
 */
export async function keepPicture({ uuid }, url) {
  const response = await fetch(url, { cache: "no-store", signal: AbortSignal.timeout(120 * 1000) });
  if (!response.ok) return;
  const preview = await keepFile(uuid, "preview", (await filesOf(await response.blob(), { picked: true })).preview);
  await amend("photos", uuid, () => ({ preview }));
}

/**
 * A picked file goes as it is, for the time and place in its EXIF. A new one is shrunk, to spare data.
 * @param {Blob} original @param {{ picked: boolean }} origin
 */
async function filesOf(original, { picked }) {
  const bitmap = await createImageBitmap(original).catch(() => null);
  if (!bitmap) return { file: original, preview: null }; // HEIC, perhaps: the server reads more than a browser
  const shrink = !picked && Math.max(bitmap.width, bitmap.height) > UPLOAD_PIXELS;
  const file = shrink ? await jpegOf(bitmap, UPLOAD_PIXELS, 0.9) : original;
  const preview = await jpegOf(bitmap, PREVIEW_PIXELS, 0.8);
  bitmap.close();
  return { file: file ?? original, preview };
}

/**
 * @param {ImageBitmap | HTMLVideoElement} picture
 * @param {number} longest
 * @param {number} quality
 * @returns {Promise<Blob | null>}
 */
export function jpegOf(picture, longest, quality) {
  const [width, height] =
    "videoWidth" in picture ? [picture.videoWidth, picture.videoHeight] : [picture.width, picture.height];
  const scale = Math.min(1, longest / Math.max(width, height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(width * scale);
  canvas.height = Math.ceil(height * scale);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", quality));
}

/** @param {Photo} photo @param {Blob | null} file */
async function read({ uuid, preview }, file) {
  if (state.model.stage !== "ready" || !file || !preview) return;
  const result = await detect(file).catch(console.warn);
  await amend("photos", uuid, () => (result ? { result } : { unreadable: true }));
  await reloadPhotos();
}

// Photos taken before the model was ready, or just before a reload.
watch(["model"], () => {
  if (state.model.stage !== "ready") return;
  inTurn(async () => {
    const unread = state.photos.filter((photo) => photo.file && !photo.result && !photo.unreadable);
    for (const photo of unread.filter(({ cooperative }) => cooperative === state.cooperative.slug)) {
      await read(photo, await fileOf(photo, "file"));
    }
  });
});

/**
 * Without HTTPS there is no crypto.subtle, and the queue must still work.
 * @param {Uint8Array} bytes
 */
function fingerprintOf(bytes) {
  let hash = 0x811c9dc5; // FNV-1a
  for (let index = 0; index < bytes.length; index++) hash = Math.imul(hash ^ bytes[index], 0x01000193);
  return `${bytes.length}/${hash}`;
}
