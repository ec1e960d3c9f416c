// Everything that the app keeps on the phone.
import { openDB } from "../vendor/idb-8.0.4/index.js";

/** @import { PlotName, Position } from "./geometry.js" */
/**
 * @typedef {{ picked: boolean, takenAt: number, position: Position | null }} Origin
 * @typedef {Origin & { uuid: string, user: number, cooperative: string, name: string, fingerprint: string,
 *   file: Blob | null, preview: Blob | null, check: number | null, plot: PlotName | null,
 *   state: "waiting" | "sent" | "refused", attempts: number, sentAt?: number,
 *   problem?: { status: number, code: string, detail: string } | null,
 *   result: import("./inference/verdict.js").Result | null, unreadable?: boolean }} Photo
 */

const SENT_KEPT_MS = 2 * 24 * 3600 * 1000;

const database = openDB("paddywatch-scout", 1, {
  upgrade(db) {
    db.createObjectStore("state"); // the account, and each cooperative's plots, model and check
    db.createObjectStore("runtime");
    db.createObjectStore("photos", { keyPath: "uuid" });
  },
});

/** @param {string} key @param {string} store */
export const recall = async (key, store = "state") => (await database).get(store, key);
/** @param {string} key @param {unknown} value @param {string} store */
export const keep = async (key, value, store = "state") => (await database).put(store, value, key);
/** @param {string} store */
export const empty = async (store) => (await database).clear(store);
/** @param {string} uuid */
export const removePhoto = async (uuid) => (await database).delete("photos", uuid);
/** @param {string} uuid @returns {Promise<Photo>} */
export const findPhoto = async (uuid) => (await database).get("photos", uuid);
/** @param {Photo} photo */
export const isUnsent = (photo) => photo.state !== "sent";

/** @param {Photo} photo */
export async function addPhoto(photo) {
  const transaction = (await database).transaction("photos", "readwrite", { durability: "strict" });
  await Promise.all([transaction.store.add(photo), transaction.done]);
}

/**
 * Reads and writes in one transaction, since the sender and the screen change the same photo.
 * @param {string} uuid @param {(photo: Photo) => Partial<Photo>} changesTo
 */
export async function amendPhoto(uuid, changesTo) {
  const transaction = (await database).transaction("photos", "readwrite");
  const photo = await transaction.store.get(uuid);
  if (photo) transaction.store.put({ ...photo, ...changesTo(photo) });
  await transaction.done;
}

/**
 * One user's photos, oldest first.
 * @param {number} user @returns {Promise<Photo[]>}
 */
export async function photosOf(user) {
  const photos = await (await database).getAll("photos");
  return photos.filter((photo) => photo.user === user).sort((a, b) => a.takenAt - b.takenAt);
}

/** @param {(photo: Photo) => boolean} unwanted */
async function removePhotos(unwanted) {
  for (const photo of await (await database).getAll("photos")) {
    if (unwanted(photo)) await removePhoto(photo.uuid);
  }
}

export function dropOldSentPhotos() {
  return removePhotos((photo) => !isUnsent(photo) && Number(photo.sentAt) < Date.now() - SENT_KEPT_MS);
}

/** @param {string} slug */
export async function forgetCooperative(slug) {
  for (const kind of ["plots", "model", "check"]) await (await database).delete("state", `${kind}/${slug}`);
}

/**
 * Other people's unsent photos stay, hidden, until they log in again: only a photo's owner may give it up.
 * @param {{ withUnsentOf?: number }} options
 */
export async function forgetAll({ withUnsentOf } = {}) {
  await empty("state");
  await removePhotos((photo) => !isUnsent(photo) || photo.user === withUnsentOf);
}
