// Everything that the app keeps on the phone.
import { openDB } from "../vendor/idb-8.0.4/index.js";

/** @import { PlotName, Position } from "./geometry.js" */
/**
 * What waits for the server. A draft waits for the scout first.
 * @typedef {{ uuid: string, user: number, cooperative: string, plot: PlotName | null, takenAt: number,
 *   state: "draft" | "waiting" | "sent" | "refused", attempts: number, sentAt?: number,
 *   problem?: { status: number, code: string, detail: string } | null }} Item
 */
/**
 * A survey or a visit. `body` is for the server, and `summary` for the scout.
 * @typedef {Item & { kind: "survey" | "visit", body: any, placed?: boolean,
 *   summary?: { condition: string, text: string, level?: string } }} Entry
 */
/**
 * `file` and `preview` hold the type of bytes that lie in `files`. Version 0.2.0 kept the Blobs themselves here.
 * @typedef {{ picked: boolean, takenAt: number, position: Position | null }} Origin
 * @typedef {Item & Origin & { name: string, fingerprint: string, check: number | null, survey?: string,
 *   file: { type: string } | null, preview: { type: string } | null,
 *   result: import("./inference/verdict.js").Result | null, unreadable?: boolean }} Photo
 */

const SENT_KEPT_MS = 2 * 24 * 3600 * 1000;
const QUEUES = ["photos", "entries"];

// Two databases, because raising a version would lock out the older app that a phone still runs offline.
const first = openDB("paddywatch-scout", 1, {
  upgrade(db) {
    db.createObjectStore("state"); // the account, and each cooperative's plots, work, model and check
    db.createObjectStore("runtime");
    db.createObjectStore("photos", { keyPath: "uuid" });
  },
});
const second = openDB("paddywatch-scout-2", 1, {
  upgrade(db) {
    db.createObjectStore("files"); // as ArrayBuffers: Safari has lost Blobs
    db.createObjectStore("entries", { keyPath: "uuid" });
  },
});

/** @param {string} store */
const holderOf = (store) => (["files", "entries"].includes(store) ? second : first);
/**
 * Once it is done, a flat battery cannot undo it.
 * @param {string} store
 */
const writing = async (store) => (await holderOf(store)).transaction(store, "readwrite", { durability: "strict" });

/** @param {string} key @param {string} store */
export const recall = async (key, store = "state") => (await holderOf(store)).get(store, key);
/** @param {string} key @param {unknown} value @param {string} store */
export const keep = async (key, value, store = "state") => (await holderOf(store)).put(store, value, key);
/** @param {string} store */
export const empty = async (store) => (await holderOf(store)).clear(store);
/** @param {Item} item */
export const isUnsent = (item) => item.state !== "sent";

/** @param {Photo} photo @param {"file" | "preview"} part @returns {Promise<Blob | null>} */
export async function fileOf(photo, part) {
  const held = photo[part];
  const bytes =
    held &&
    (held instanceof Blob
      ? await held.arrayBuffer().catch(() => null)
      : await recall(`${photo.uuid}/${part}`, "files"));
  return bytes ? new Blob([bytes], { type: held?.type }) : null;
}

/**
 * Resolves to what the photo's row is to hold.
 * @param {string} uuid @param {"file" | "preview"} part @param {Blob | null} blob
 */
export async function keepFile(uuid, part, blob) {
  if (!blob) return null;
  const bytes = await blob.arrayBuffer();
  const { store, done } = await writing("files");
  await Promise.all([store.put(bytes, `${uuid}/${part}`), done]);
  return { type: blob.type };
}

/** @param {string} uuid @param {"file" | "preview"} part */
export const dropFile = async (uuid, part) => (await second).delete("files", `${uuid}/${part}`);

/**
 * All or none: the surveys of a walk take the place of its draft.
 * @param {string} queue @param {(Photo | Entry)[]} items @param {string} [insteadOf]
 */
export async function save(queue, items, insteadOf) {
  const { store, done } = await writing(queue);
  await Promise.all([insteadOf && store.delete(insteadOf), ...items.map((item) => store.put(item)), done]);
}

/**
 * Reads and writes in one transaction, since the sender and the screen change the same item.
 * @param {string} queue @param {string} uuid @param {(item: Photo & Entry) => Partial<Photo & Entry>} changesTo
 */
export async function amend(queue, uuid, changesTo) {
  const { store, done } = await writing(queue);
  const item = await store.get(uuid);
  await Promise.all([item && store.put({ ...item, ...changesTo(item) }), done]);
}

/** @param {string} queue @param {string} uuid */
export async function remove(queue, uuid) {
  await (await holderOf(queue)).delete(queue, uuid);
  await Promise.all([dropFile(uuid, "file"), dropFile(uuid, "preview")]);
}

/**
 * One user's, oldest first.
 * @param {string} queue @param {number} user
 */
async function itemsOf(queue, user) {
  const items = await (await holderOf(queue)).getAll(queue);
  return items.filter((item) => item.user === user).sort((a, b) => a.takenAt - b.takenAt);
}

/** @param {number} user @returns {Promise<Photo[]>} */
export const photosOf = (user) => itemsOf("photos", user);
/** @param {number} user @returns {Promise<Entry[]>} */
export const entriesOf = (user) => itemsOf("entries", user);

/** @param {(item: Item) => boolean} unwanted */
async function removeAll(unwanted) {
  for (const queue of QUEUES) {
    for (const item of await (await holderOf(queue)).getAll(queue)) {
      if (unwanted(item)) await remove(queue, item.uuid);
    }
  }
}

export function dropOldSent() {
  return removeAll((item) => !isUnsent(item) && Number(item.sentAt) < Date.now() - SENT_KEPT_MS);
}

/** @param {string} slug */
export async function forgetCooperative(slug) {
  for (const kind of ["plots", "work", "model", "check", "habits"])
    await (await first).delete("state", `${kind}/${slug}`);
}

/**
 * Other people's unsent work stays, hidden, until they log in again: only its owner may give it up.
 * @param {{ withUnsentOf?: number }} options
 */
export async function forgetAll({ withUnsentOf } = {}) {
  await empty("state");
  await removeAll((item) => !isUnsent(item) || item.user === withUnsentOf);
  // What a crash left between a file and its row.
  for (const key of await (await second).getAllKeys("files")) {
    if (!(await recall(String(key).split("/")[0], "photos"))) await (await second).delete("files", key);
  }
}

// Without HTTPS there is no crypto.randomUUID, and the queue must still work.
export function newUuid() {
  /** @param {number} count */
  const digit = (count) => crypto.getRandomValues(new Uint8Array(1))[0] % count;
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (mark) =>
    (mark === "x" ? digit(16) : 8 + digit(4)).toString(16),
  );
}
