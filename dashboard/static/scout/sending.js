// Hands in what waits. Runs in the page, and in the service worker once the page is closed.
import { call, Refusal } from "./server.js";
import { amend, dropFile, entriesOf, fileOf, photosOf, recall } from "./store.js";

/** @import { Account } from "./account.js" */
/** @import { Entry, Item, Photo } from "./store.js" */

const FOR_GOOD = [400, 409, 413, 415, 422];
// These concern one item or one cooperative, so the rest of the queue may still go.
const THIS_ONE_ONLY = [403, 404, 500];

/** @param {Item} item */
export const isSendable = (item) => item?.state === "waiting" && Boolean(item.plot);
/** @param {Photo} photo */
const pathOf = (photo) => `${photo.cooperative}/photos/${photo.uuid}`;
/** @param {Item} item @param {Account} account */
const timeOf = (item, account) => new Date(item.takenAt + account.clockError).toISOString();

/**
 * Surveys and visits go first: they are small, and matter most.
 * An item's UUID makes a second sending harmless; the lock only saves the scout's data.
 * @param {Account} account @param {() => unknown} onChange
 */
export function sendAll(account, onChange = () => {}) {
  /** @param {string} queue @param {Item[]} items @param {(item: any, account: Account) => Promise<void>} send */
  const drain = async (queue, items, send) => {
    // Least tried first, so that one which always breaks the connection holds up no other.
    for (const { uuid } of items.filter(isSendable).sort((a, b) => a.attempts - b.attempts)) {
      const item = await recall(uuid, queue);
      if (!isSendable(item)) continue;
      await send(item, account)
        .catch((error) => noteFailure(queue, uuid, error))
        .finally(onChange);
    }
  };
  const job = async () => {
    await drain("entries", await entriesOf(account.id), sendEntry);
    await drain("photos", await photosOf(account.id), sendPhoto);
  };
  return navigator.locks ? navigator.locks.request("paddywatch-sending", job) : job();
}

/** @param {Refusal} refusal */
const problemIn = ({ status, code, message }) => ({ status, code, detail: message });

/** @param {string} queue @param {string} uuid @param {any} error */
async function noteFailure(queue, uuid, error) {
  await amend(queue, uuid, (latest) => ({
    attempts: latest.attempts + 1,
    problem: error instanceof Refusal ? problemIn(error) : null,
    state: FOR_GOOD.includes(error.status) ? "refused" : "waiting",
  }));
  if (![...FOR_GOOD, ...THIS_ONE_ONLY].includes(error.status)) throw error;
}

/** @param {Entry} entry @param {Account} account */
async function sendEntry(entry, account) {
  const json = { ...entry.body, user: entry.user, plot: entry.plot?.id, taken_at: timeOf(entry, account) };
  const path = `${entry.cooperative}/${entry.kind}s/${entry.uuid}`;
  const stored = await (await call(path, { method: "PUT", json, token: account.token, seconds: 60 })).json();
  await amend("entries", entry.uuid, ({ summary }) => ({
    state: "sent",
    problem: null,
    sentAt: Date.now(),
    // A manager may have changed the threshold since the phone last heard.
    summary: summary && { ...summary, level: stored.level },
  }));
}

/** @param {Photo} photo @param {Account} account @returns {Promise<void>} */
async function sendPhoto(photo, account) {
  if (!photo.file) return move(photo, account);
  await settle(photo, await upload(photo, account));
  await dropFile(photo.uuid, "file");
  const latest = await recall(photo.uuid, "photos");
  if (isSendable(latest)) await move(latest, account);
}

/** @param {Photo} photo @param {Response} response */
async function settle({ uuid }, response) {
  const stored = await response.json();
  await amend("photos", uuid, (latest) => ({
    file: null,
    problem: null,
    sentAt: Date.now(),
    // The scout may have corrected the plot since the photo left.
    state: latest.plot?.id === stored.plot_id ? "sent" : "waiting",
  }));
}

/** @param {Photo} photo @param {Account} account */
async function upload(photo, account) {
  const file = await fileOf(photo, "file");
  if (!file) throw new Refusal(400, { code: "unreadable" });
  const body = new FormData();
  // The server reads a picked file's position for itself.
  const position = photo.picked ? {} : photo.position;
  const fields = {
    user: photo.user,
    plot: photo.plot?.id,
    taken_at: timeOf(photo, account),
    picked: photo.picked,
    ...position,
  };
  for (const [name, value] of Object.entries(fields)) body.set(name, String(value));
  body.set("image", file, photo.name);
  return call(pathOf(photo), { method: "PUT", body, token: account.token, seconds: 600 });
}

/**
 * After a refused move, the phone shows the plot where the photo really is.
 * @param {Photo} photo @param {Account} account
 */
async function move(photo, account) {
  const body = new FormData();
  body.set("plot", String(photo.plot?.id));
  try {
    await settle(photo, await call(pathOf(photo), { method: "PATCH", body, token: account.token }));
  } catch (error) {
    if (!FOR_GOOD.includes(error.status)) throw error;
    const { plot_id: id, plot: code, field } = await (await call(pathOf(photo))).json();
    await amend("photos", photo.uuid, () => ({
      plot: { id, code, field },
      check: null,
      state: "sent",
      problem: problemIn(error),
    }));
  }
}

/**
 * Fetches the server's answer for sent photos that the phone could not read. True while any is pending.
 * @param {Account} account
 * @param {() => unknown} onChange
 * @param {(photo: Photo, url: string) => Promise<unknown>} onPicture For one that the browser cannot even show
 */
export async function collectAnswers(account, onChange, onPicture) {
  const photos = await photosOf(account.id);
  for (const photo of photos.filter(({ state, result }) => state === "sent" && !result)) {
    const answer = await call(pathOf(photo)).then(
      (response) => response.json(),
      (error) => (THIS_ONE_ONLY.includes(error.status) ? { status: "failed" } : Promise.reject(error)),
    );
    if (answer.status === "pending") return true; // the later ones stand behind it
    if (answer.status === "analysed" && !photo.preview) await onPicture(photo, answer.picture);
    const result = answer.status === "analysed" ? answer : { verdict: "failed", conditions: [], boxes: [] };
    await amend("photos", photo.uuid, (latest) => ({ result: latest.result ?? result }));
    await onChange();
  }
  return false;
}
