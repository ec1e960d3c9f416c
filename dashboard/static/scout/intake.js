// Takes a photo in: saved first, so that no crash loses it, and then read.
import { checkForPhoto, photosOfCheck } from "./check.js";
import { detect } from "./engine.js";
import { captureOf } from "./exif.js";
import { say } from "./page.js";
import { reloadPhotos, state, update, watch } from "./state.js";
import { addPhoto, amendPhoto } from "./store.js";

/** @import { Origin, Photo } from "./store.js" */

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

/** @param {File} file */
export function takeFromCamera(file) {
  update({ complaint: "" });
  const position = state.fix && { lon: state.fix.lon, lat: state.fix.lat };
  const origin = { picked: false, takenAt: Date.now(), position };
  if (isFit(file)) inTurn(() => takeOne(file, origin));
}

/** @param {File[]} files */
export async function takeFromGallery(files) {
  update({ complaint: "" });
  const picks = [];
  for (const file of files.filter(isFit)) picks.push({ file, ...(await captureOf(file)) });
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
 * @param {File} file @param {Origin} origin
 */
async function takeOne(file, origin) {
  // A copy, since Android withdraws the right to read a chosen file.
  const bytes = new Uint8Array(await file.arrayBuffer());
  const fingerprint = fingerprintOf(bytes);
  /** @param {Photo} photo */
  const isSame = (photo) => photo.fingerprint === fingerprint && photo.cooperative === state.cooperative.slug;
  if (state.photos.some(isSame)) return complain("repeat", file);
  const check = await checkForPhoto(origin);

  /** @type {Omit<Photo, "check" | "plot">} */
  const photo = {
    uuid: newUuid(),
    user: state.account.id,
    cooperative: state.cooperative.slug,
    name: file.name,
    fingerprint,
    ...origin,
    ...(await filesOf(new Blob([bytes], { type: file.type }), origin)),
    state: "waiting",
    attempts: 0,
    result: null,
  };
  // GPS may have named the plot while the picture was being decoded.
  await addPhoto({ ...photo, check: check.id, plot: (state.check.id === check.id ? state.check : check).plot });
  navigator.storage?.persist?.();
  update({ shown: photo.uuid });
  await reloadPhotos();
  await read(photo);
  return photo.uuid;
}

/**
 * A picked file goes as it is, for the time and place in its EXIF. A new one is shrunk, to spare data.
 * @param {Blob} original @param {Origin} origin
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

/** @param {Pick<Photo, "uuid" | "file" | "preview">} photo */
async function read({ uuid, file, preview }) {
  if (state.model.stage !== "ready" || !file || !preview) return;
  const result = await detect(file).catch(console.warn);
  await amendPhoto(uuid, () => (result ? { result } : { unreadable: true }));
  await reloadPhotos();
}

// Photos taken before the model was ready, or just before a reload.
watch(["model"], () => {
  if (state.model.stage !== "ready") return;
  inTurn(async () => {
    const unread = state.photos.filter((photo) => photo.file && !photo.result && !photo.unreadable);
    for (const photo of unread.filter(({ cooperative }) => cooperative === state.cooperative.slug)) await read(photo);
  });
});

// Without HTTPS there is no crypto.subtle and no crypto.randomUUID, and the queue must still work.
/** @param {Uint8Array} bytes */
function fingerprintOf(bytes) {
  let hash = 0x811c9dc5; // FNV-1a
  for (let index = 0; index < bytes.length; index++) hash = Math.imul(hash ^ bytes[index], 0x01000193);
  return `${bytes.length}/${hash}`;
}

function newUuid() {
  /** @param {number} count */
  const digit = (count) => crypto.getRandomValues(new Uint8Array(1))[0] % count;
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (mark) =>
    (mark === "x" ? digit(16) : 8 + digit(4)).toString(16),
  );
}
