// Which photos are still on the phone, and why.
import { movePhotos } from "../check.js";
import { $, language, say, stamp, tell } from "../page.js";
import { reloadPhotos, state, watch } from "../state.js";
import { amendPhoto, isUnsent, removePhoto } from "../store.js";
import { sync } from "../syncing.js";
import { pickPlot } from "./picker.js";
import { badge, previewOf, problemOf } from "./results.js";

/** @import { Photo } from "../store.js" */

const SENT_LISTED = 30;

/** @param {Photo} photo */
function progressOf(photo) {
  if (photo.state === "waiting" && !photo.plot) return say("queue_needs_plot");
  if (photo.state === "waiting" && !photo.file) return say("queue_moving");
  return `${say(`queue_${photo.state}`)} ${problemOf(photo)}`.trim();
}

/** @param {Photo} photo */
function itemFor(photo) {
  const { root, image, plot, time, verdict, progress, move, remove } = stamp("queue-item");
  const foreign = photo.cooperative !== state.cooperative?.slug;
  const cooperative =
    state.account.cooperatives.find(({ slug }) => slug === photo.cooperative)?.name ?? photo.cooperative;
  root.dataset.state = photo.state;
  if (photo.preview) image.src = previewOf(photo);
  plot.textContent = (photo.plot ? say("plot", photo.plot) : say("no_plot")) + (foreign ? ` · ${cooperative}` : "");
  time.textContent = new Date(photo.takenAt).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
  badge(verdict, photo);
  progress.textContent = progressOf(photo);
  tell(move, foreign ? "" : say(photo.plot ? "change_plot" : "choose_plot"));
  move.addEventListener("click", async () => {
    const chosen = await pickPlot(photo.plot, "");
    if (chosen) await movePhotos([photo], chosen);
  });
  remove.hidden = !photo.file && photo.state !== "refused";
  remove.addEventListener("click", async () => {
    if (!window.confirm(say("delete_warning"))) return;
    await removePhoto(photo.uuid);
    await reloadPhotos();
  });
  return root;
}

function drawQueue() {
  if ($("screen-queue").hidden) return;
  const newest = [...state.photos].reverse();
  // A photo from the gallery may be old, and must not sink out of sight for that.
  const unsent = newest.filter(isUnsent).sort((a, b) => Number(!b.plot) - Number(!a.plot));
  const sent = newest
    .filter((photo) => !isUnsent(photo))
    .sort((a, b) => Number(b.sentAt) - Number(a.sentAt))
    .slice(0, SENT_LISTED);
  tell($("queue-title"), unsent.length ? say("queue_unsent", { count: unsent.length }) : say("queue_empty"));
  $("send-now").hidden = !unsent.length;
  $("no-photos").hidden = newest.length > 0;
  $("queue").replaceChildren(...[...unsent, ...sent].map(itemFor));
}

watch(["photos", "cooperative", "link", "model"], drawQueue);
window.addEventListener("hashchange", drawQueue);

$("send-now").addEventListener("click", async () => {
  $("send-now").disabled = true;
  for (const { uuid } of state.photos) {
    await amendPhoto(uuid, (photo) => (photo.state === "refused" ? { state: "waiting" } : {}));
  }
  await sync();
  $("send-now").disabled = false;
});
