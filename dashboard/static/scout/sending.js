// Uploads the queue. Runs in the page, and in the service worker once the page is closed.
import { call, Refusal } from "./server.js";
import { amendPhoto, findPhoto, photosOf } from "./store.js";

/** @import { Account } from "./account.js" */
/** @import { Photo } from "./store.js" */

const FOR_GOOD = [400, 409, 413, 415, 422];
// These concern one photo or one cooperative, so the rest of the queue may still go.
const THIS_PHOTO_ONLY = [403, 404, 500];

/** @param {Photo} photo */
export const isSendable = (photo) => photo?.state === "waiting" && Boolean(photo.plot);
/** @param {Photo} photo */
const pathOf = (photo) => `${photo.cooperative}/photos/${photo.uuid}`;

/**
 * A photo's UUID makes a second upload harmless; the lock only saves the scout's data.
 * @param {Account} account @param {() => unknown} onChange
 */
export function sendPhotos(account, onChange = () => {}) {
  const sendAll = async () => {
    const queue = (await photosOf(account.id)).filter(isSendable);
    // Least tried first, so that one photo which always breaks the connection holds up no other.
    for (const { uuid } of queue.sort((a, b) => a.attempts - b.attempts)) {
      await sendOne(uuid, account).finally(onChange);
    }
  };
  return navigator.locks ? navigator.locks.request("paddywatch-sending", sendAll) : sendAll();
}

/** @param {string} uuid @param {Account} account */
async function sendOne(uuid, account) {
  const photo = await findPhoto(uuid);
  if (!isSendable(photo)) return;
  try {
    const stored = await (await (photo.file ? upload(photo, account) : move(photo, account))).json();
    await amendPhoto(uuid, (latest) => ({
      file: null,
      problem: null,
      sentAt: Date.now(),
      // The scout may have corrected the plot since the photo left.
      state: latest.plot?.id === stored.plot_id ? "sent" : "waiting",
    }));
    if (photo.file) await sendOne(uuid, account);
  } catch (error) {
    const refused = error instanceof Refusal;
    await amendPhoto(uuid, (latest) => ({
      attempts: latest.attempts + 1,
      problem: refused ? { status: error.status, code: error.code, detail: error.message } : null,
      state: refused && FOR_GOOD.includes(error.status) ? "refused" : "waiting",
    }));
    if (![...FOR_GOOD, ...THIS_PHOTO_ONLY].includes(error.status)) throw error;
  }
}

/** @param {Photo} photo @param {Account} account */
function upload(photo, account) {
  const body = new FormData();
  body.set("user", String(photo.user));
  body.set("plot", String(photo.plot?.id));
  body.set("taken_at", new Date(photo.takenAt + account.clockError).toISOString());
  body.set("picked", String(photo.picked));
  // The server reads a picked file's position for itself.
  for (const [name, degrees] of Object.entries((!photo.picked && photo.position) || {}))
    body.set(name, String(degrees));
  body.set("image", photo.file ?? new Blob(), photo.name);
  return call(pathOf(photo), { method: "PUT", body, headers: { "X-CSRFToken": account.token }, seconds: 600 });
}

/** @param {Photo} photo @param {Account} account */
function move(photo, account) {
  const body = new FormData();
  body.set("plot", String(photo.plot?.id));
  return call(pathOf(photo), { method: "PATCH", body, headers: { "X-CSRFToken": account.token } });
}

/**
 * Fetches the server's answer for sent photos that the phone could not read. True while any is pending.
 * @param {Account} account @param {() => unknown} onChange
 */
export async function collectAnswers(account, onChange) {
  const photos = await photosOf(account.id);
  for (const photo of photos.filter(({ state, result }) => state === "sent" && !result)) {
    const answer = await call(pathOf(photo)).then(
      (response) => response.json(),
      (error) => (THIS_PHOTO_ONLY.includes(error.status) ? { status: "failed" } : Promise.reject(error)),
    );
    if (answer.status === "pending") return true; // the later ones stand behind it
    const result = answer.status === "analysed" ? answer : { verdict: "failed", conditions: [], boxes: [] };
    await amendPhoto(photo.uuid, (latest) => ({ result: latest.result ?? result }));
    await onChange();
  }
  return false;
}
