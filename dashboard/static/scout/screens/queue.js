// What is still on the phone, and why.
import { movePhotos } from "../check.js";
import { $, dateLocale, say, stamp, tell } from "../page.js";
import { reloadEntries, reloadPhotos, state, watch } from "../state.js";
import { amend, isUnsent, remove } from "../store.js";
import { sync } from "../syncing.js";
import { problemName } from "../work.js";
import { pickPlot } from "./picker.js";
import { levelBadge } from "./result.js";
import { badge, problemOf, showPreview } from "./results.js";

/** @import { Entry, Photo } from "../store.js" */

const SENT_LISTED = 30;

/** @param {Photo | Entry} item */
const queueOf = (item) => ("kind" in item ? "entries" : "photos");

/** @param {Photo | Entry} item */
function progressOf(item) {
  if (item.state === "waiting" && !item.plot) return say("queue_needs_plot");
  if (item.state === "waiting" && "file" in item && !item.file) return say("queue_moving");
  return `${say(`queue_${item.state}`)} ${problemOf(item)}`.trim();
}

/** @param {string} template @param {Photo | Entry} item @param {boolean} removable */
function rowFor(template, item, removable) {
  const row = stamp(template);
  const foreign = item.cooperative !== state.cooperative?.slug;
  const cooperative =
    state.account.cooperatives.find(({ slug }) => slug === item.cooperative)?.name ?? item.cooperative;
  row.root.dataset.state = item.state;
  row.plot.textContent = (item.plot ? say("plot", item.plot) : say("no_plot")) + (foreign ? ` · ${cooperative}` : "");
  row.time.textContent = new Date(item.takenAt).toLocaleString(dateLocale, { dateStyle: "medium", timeStyle: "short" });
  row.progress.textContent = progressOf(item);
  row.remove.hidden = !removable;
  row.remove.addEventListener("click", async () => {
    if (!window.confirm(say("delete_warning"))) return;
    await remove(queueOf(item), item.uuid);
    await Promise.all([reloadPhotos(), reloadEntries()]);
  });
  return row;
}

/** @param {Photo} photo */
function photoRow(photo) {
  const { root, image, verdict, move } = rowFor("queue-photo", photo, Boolean(photo.file) || photo.state === "refused");
  showPreview(image, photo);
  badge(verdict, photo);
  tell(move, photo.cooperative === state.cooperative?.slug ? say(photo.plot ? "change_plot" : "choose_plot") : "");
  move.addEventListener("click", async () => {
    const chosen = await pickPlot(photo.plot, "");
    if (chosen) await movePhotos([photo], chosen);
  });
  return root;
}

/** @param {Entry} entry */
export function entryRow(entry) {
  const { root, reading, level, note } = rowFor("queue-entry", entry, isUnsent(entry));
  const { condition = "", text = "" } = entry.summary ?? {};
  reading.textContent = [problemName(condition), text].filter(Boolean).join(": ");
  if (entry.kind === "survey") levelBadge(level, entry.summary?.level ?? "");
  tell(note, entry.body.note);
  return root;
}

function drawQueue() {
  if (state.screen !== "queue" || !state.account) return;
  const newest = [...state.photos, ...state.entries].reverse();
  // A photo from the gallery may be old, and must not sink out of sight for that.
  const unsent = newest.filter(isUnsent).sort((a, b) => Number(!b.plot) - Number(!a.plot));
  const sent = newest.filter((item) => !isUnsent(item)).sort((a, b) => Number(b.sentAt) - Number(a.sentAt));
  tell($("queue-title"), unsent.length ? say("queue_unsent", { count: unsent.length }) : say("queue_empty"));
  $("send-now").hidden = !unsent.length;
  $("no-photos").hidden = newest.length > 0;
  const listed = [...unsent, ...sent.slice(0, SENT_LISTED)];
  $("queue").replaceChildren(...listed.map((item) => ("kind" in item ? entryRow(item) : photoRow(item))));
}

watch(["screen", "photos", "entries", "cooperative", "link", "model"], drawQueue);

$("send-now").addEventListener("click", async () => {
  $("send-now").disabled = true;
  for (const item of [...state.photos, ...state.entries].filter(({ state }) => state === "refused")) {
    await amend(queueOf(item), item.uuid, () => ({ state: "waiting" }));
  }
  await sync({ afresh: true });
  $("send-now").disabled = false;
});
