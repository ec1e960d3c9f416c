// When the app talks to the server: on opening, on new signal, after a photo, and now and then.
import { refreshAccount } from "./account.js";
import { withReach } from "./geometry.js";
import { keepPicture } from "./intake.js";
import { updateModel } from "./model.js";
import { collectAnswers, isSendable, sendAll } from "./sending.js";
import { call } from "./server.js";
import { reloadEntries, reloadPhotos, state, update, watch } from "./state.js";
import { keep, recall } from "./store.js";

export const UNSENT_LANGUAGE = "scout-language-unsent";

const RETRY_MS = 20 * 1000;
const REFRESH_MS = 5 * 60 * 1000;
const POLL_MS = [...Array(10).fill(100), ...Array(10).fill(500), ...Array(7).fill(2000)];

let running = false;
let again = false;
let timer = 0;
let refreshedAt = -Infinity;

/** @param {import("./account.js").Account} account */
const identityOf = ({ id, cooperatives }) => [id, ...cooperatives.map(({ slug }) => slug)].join();
/** @param {{ status?: number }} error */
export const linkAfter = (error) => (error.status === 401 ? "expired" : "offline");

export async function sync({ afresh = false } = {}) {
  if (afresh) refreshedAt = -Infinity;
  again = true;
  if (running) return;
  running = true;
  clearTimeout(timer);
  while (again) {
    again = false;
    await (navigator.onLine ? talk() : Promise.reject(new Error("offline"))).catch((error) =>
      update({ link: linkAfter(error) }),
    );
  }
  running = false;
  const unfinished =
    state.entries.some(isSendable) ||
    state.photos.some((photo) => isSendable(photo) || (photo.state === "sent" && !photo.result));
  const settled = state.link === "online" && state.model.stage !== "missing" && state.work && !unfinished;
  timer = setTimeout(sync, settled ? REFRESH_MS : RETRY_MS);
}

async function talk() {
  const account = await refreshAccount();
  if (identityOf(account) !== identityOf(state.account)) return location.reload();
  update({ account, link: "online" });
  await sendLanguage(account.token).catch(carryOn);
  const stale = performance.now() - refreshedAt >= REFRESH_MS || state.model.stage === "missing" || !state.work;
  if (state.cooperative && stale) {
    // The model takes far longer than these, and a scout can work without it.
    await refresh("plots").catch(carryOn);
    await refresh("work").catch(carryOn);
    refreshedAt = performance.now();
    updateModel();
  }
  await sendAll(account, reloadQueues);
  await reloadQueues(); // the service worker or another tab may have sent them
  // What was handed in closes tasks, and may ask for a recount.
  const askedAt = Number(state.work?.askedAt);
  if (state.entries.some(({ sentAt = 0 }) => sentAt >= askedAt)) await refresh("work").catch(carryOn);
  for (const wait of POLL_MS) {
    if (again || !(await collectAnswers(account, reloadPhotos, keepPicture))) break;
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

/**
 * A fault on the server in fetching must not hold up handing in.
 * @param {{ status?: number }} error
 */
function carryOn(error) {
  if (!error.status || error.status === 401) throw error;
  console.warn(error);
}

const reloadQueues = () => Promise.all([reloadPhotos(), reloadEntries()]);

/**
 * A language that was chosen in the app, perhaps offline, becomes the account's.
 * @param {string} token
 */
async function sendLanguage(token) {
  const language = localStorage.getItem(UNSENT_LANGUAGE);
  if (!language) return;
  await call("account", { method: "PUT", json: { language }, token });
  localStorage.removeItem(UNSENT_LANGUAGE);
}

/** @param {"plots" | "work"} kind */
export async function showStored(kind) {
  const stored = await recall(`${kind}/${state.cooperative.slug}`);
  if (kind === "work") update({ work: stored ? { ...stored.work, askedAt: stored.askedAt } : null });
  else update({ plots: withReach(stored?.plots ?? []), plotsKept: Boolean(stored) });
}

/** @param {"plots" | "work"} kind */
async function refresh(kind) {
  const { slug } = state.cooperative;
  const [known, askedAt] = [await recall(`${kind}/${slug}`), Date.now()];
  const response = await call(`${slug}/${kind}`, {
    headers: known ? { "If-None-Match": known.etag } : {},
    seconds: 120,
  });
  if (response.status === 304 && kind === "plots") return;
  const latest =
    response.status === 304 ? known : { etag: response.headers.get("ETag"), [kind]: await response.json() };
  await keep(`${kind}/${slug}`, { ...latest, askedAt });
  await showStored(kind);
}

export function keepInTouch() {
  let asked = new Set();
  watch(["photos", "entries"], () => {
    const waiting = [...state.photos, ...state.entries]
      .filter(isSendable)
      .map((item) => `${item.uuid}/${item.plot?.id}`);
    const news = waiting.some((key) => !asked.has(key));
    asked = new Set(waiting);
    if (!news) return;
    sync();
    // Where the browser can, it then sends the queue even after the app is closed.
    navigator.serviceWorker?.ready.then((worker) => worker.sync?.register("photos")).catch(() => {});
  });
  window.addEventListener("online", () => sync({ afresh: true }));
  window.addEventListener("offline", () => update({ link: "offline" }));
  document.addEventListener("visibilitychange", () => document.hidden || sync());
  sync();
}
