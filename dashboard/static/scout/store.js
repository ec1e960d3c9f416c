// Everything that the app keeps on the phone.
import { openDB } from "../vendor/idb-8.0.4/index.js";

const SENT_KEPT_MS = 2 * 24 * 3600 * 1000;

const database = openDB("paddywatch-scout", 1, {
  upgrade(db) {
    db.createObjectStore("state"); // the account, and each cooperative's plots, model and check
    db.createObjectStore("runtime");
    db.createObjectStore("photos", { keyPath: "uuid" });
  },
});

export const recall = async (key, store = "state") => (await database).get(store, key);
export const keep = async (key, value, store = "state") => (await database).put(store, value, key);
export const empty = async (store) => (await database).clear(store);
export const removePhoto = async (uuid) => (await database).delete("photos", uuid);
export const findPhoto = async (uuid) => (await database).get("photos", uuid);
export const isUnsent = (photo) => photo.state !== "sent";

export async function addPhoto(photo) {
  const transaction = (await database).transaction("photos", "readwrite", { durability: "strict" });
  await Promise.all([transaction.store.add(photo), transaction.done]);
}

/** Reads and writes in one transaction, since the sender and the screen change the same photo. */
export async function amendPhoto(uuid, changesTo) {
  const transaction = (await database).transaction("photos", "readwrite");
  const photo = await transaction.store.get(uuid);
  if (photo) transaction.store.put({ ...photo, ...changesTo(photo) });
  await transaction.done;
}

/** One user's photos, oldest first. */
export async function photosOf(user) {
  const photos = await (await database).getAll("photos");
  return photos.filter((photo) => photo.user === user).sort((a, b) => a.takenAt - b.takenAt);
}

async function removePhotos(unwanted) {
  for (const photo of await (await database).getAll("photos")) {
    if (unwanted(photo)) await removePhoto(photo.uuid);
  }
}

export function dropOldSentPhotos() {
  return removePhotos((photo) => !isUnsent(photo) && photo.sentAt < Date.now() - SENT_KEPT_MS);
}

export async function forgetCooperative(slug) {
  for (const kind of ["plots", "model", "check"]) await (await database).delete("state", `${kind}/${slug}`);
}

/** Other people's unsent photos stay, hidden, until they log in again: only a photo's owner may give it up. */
export async function forgetAll({ withUnsentOf } = {}) {
  await empty("state");
  await removePhotos((photo) => !isUnsent(photo) || photo.user === withUnsentOf);
}
