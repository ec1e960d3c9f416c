// When the app talks to the server: on opening, on new signal, after a photo, and now and then.
import { refreshAccount } from "./account.js";
import { withReach } from "./geometry.js";
import { updateModel } from "./model.js";
import { collectAnswers, isSendable, sendPhotos } from "./sending.js";
import { call } from "./server.js";
import { reloadPhotos, state, update, watch } from "./state.js";
import { keep, recall } from "./store.js";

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

export async function sync({ refresh = false } = {}) {
  if (refresh) refreshedAt = -Infinity;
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
  const unfinished = state.photos.some((photo) => isSendable(photo) || (photo.state === "sent" && !photo.result));
  const settled = state.link === "online" && state.model.stage !== "missing" && !unfinished;
  timer = setTimeout(sync, settled ? REFRESH_MS : RETRY_MS);
}

async function talk() {
  const account = await refreshAccount();
  if (identityOf(account) !== identityOf(state.account)) return location.reload();
  update({ account, link: "online" });
  if (state.cooperative && (performance.now() - refreshedAt >= REFRESH_MS || state.model.stage === "missing")) {
    // Plots first: the model takes far longer, and photos can be taken without it.
    await refreshPlots(state.cooperative.slug);
    refreshedAt = performance.now();
    updateModel();
  }
  await sendPhotos(account, reloadPhotos);
  await reloadPhotos(); // the service worker or another tab may have sent them
  for (const wait of POLL_MS) {
    if (again || !(await collectAnswers(account, reloadPhotos))) break;
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

export async function showStoredPlots() {
  const stored = await recall(`plots/${state.cooperative.slug}`);
  update({ plots: withReach(stored?.plots ?? []), plotsKept: Boolean(stored) });
}

/** @param {string} slug */
async function refreshPlots(slug) {
  const known = await recall(`plots/${slug}`);
  const response = await call(`${slug}/plots`, { headers: known ? { "If-None-Match": known.etag } : {}, seconds: 120 });
  if (response.status === 304) return;
  await keep(`plots/${slug}`, { etag: response.headers.get("ETag"), plots: await response.json() });
  await showStoredPlots();
}

export function keepInTouch() {
  let asked = new Set();
  watch(["photos"], () => {
    const waiting = state.photos.filter(isSendable).map((photo) => `${photo.uuid}/${photo.plot?.id}`);
    const news = waiting.some((key) => !asked.has(key));
    asked = new Set(waiting);
    if (!news) return;
    sync();
    // Where the browser can, it then sends the queue even after the app is closed.
    navigator.serviceWorker?.ready.then((worker) => worker.sync?.register("photos")).catch(() => {});
  });
  window.addEventListener("online", () => sync({ refresh: true }));
  window.addEventListener("offline", () => update({ link: "offline" }));
  document.addEventListener("visibilitychange", () => document.hidden || sync());
  sync();
}
