// A check is one walk through one plot, now or as the gallery recorded it. This decides which plot that is.
import { BUND_METRES, metresAmiss, metresTo, plotAt } from "./geometry.js";
import { reloadPhotos, state, update, watch } from "./state.js";
import { amend, keep, recall } from "./store.js";

/** @import { PlotName, Position } from "./geometry.js" */
/** @import { Origin, Photo } from "./store.js" */
/**
 * @typedef {{ id: number, plot: PlotName | null, picked: boolean, byHand: boolean, begun: boolean,
 *   chosenAt?: Position | null, activeAt?: number }} Check
 */

const OVER_AFTER_MS = 30 * 60 * 1000;
// GPS that answers this soon after a photo still says where it was taken.
const LATE_FIX_MS = 2 * 60 * 1000;

/** @param {PlotName | null | undefined} plot */
export const summaryOf = (plot) => (plot ? { id: plot.id, code: plot.code, field: plot.field } : null);
/** @param {Check} check */
const isOver = (check) => check.activeAt && Date.now() - check.activeAt > OVER_AFTER_MS;

/** @param {number | undefined} id */
export const plotWithId = (id) => state.plots.find((plot) => plot.id === id);
export const plotUnderfoot = () => (state.fix ? plotAt(state.plots, state.fix) : null);
export const photosOfCheck = () => state.photos.filter((photo) => photo.check === state.check?.id);

/** @param {Check} check */
function setCheck(check) {
  update({ check });
  return keep(`check/${state.cooperative.slug}`, check);
}

/** @param {PlotName | null | undefined} plot @param {{ picked: boolean }} options */
function newCheck(plot, { picked }) {
  update({ shown: null });
  return setCheck({ id: Date.now(), plot: summaryOf(plot), picked, byHand: false, begun: false });
}

export function startCheck() {
  update({ complaint: "" });
  return newCheck(plotUnderfoot(), { picked: false });
}

export async function resumeCheck() {
  const check = await recall(`check/${state.cooperative.slug}`);
  await (check && (check.begun || check.byHand) && !isOver(check) ? setCheck(check) : startCheck());
}

/** @param {Photo[]} photos @param {PlotName} plot */
export async function movePhotos(photos, plot) {
  for (const { uuid } of photos) {
    await amend("photos", uuid, (photo) => {
      if (photo.plot?.id === plot.id) return {};
      // A photo that is moved by itself leaves its check, whose answer is about another plot.
      const check = photo.check === state.check.id && state.check.plot?.id === plot.id ? photo.check : null;
      return { plot: summaryOf(plot), check, state: "waiting", attempts: 0 };
    });
  }
  await reloadPhotos();
}

/**
 * The scout's word, for the photos already taken too.
 * @param {PlotName} plot @param {Position | null} [chosenAt]
 */
export async function correctPlot(plot, chosenAt = state.fix) {
  await setCheck({ ...state.check, plot: summaryOf(plot), byHand: true, chosenAt, activeAt: Date.now() });
  await movePhotos(photosOfCheck(), plot);
}

/**
 * For a task. Nobody has yet seen the scout stand there.
 * @param {PlotName} plot
 */
export function turnTo(plot) {
  update({ shown: null, complaint: "" });
  return setCheck({
    id: Date.now(),
    plot: summaryOf(plot),
    picked: false,
    byHand: true,
    begun: false,
    activeAt: Date.now(),
  });
}

/** While GPS contradicts the plot, new photos wait for the scout to say which is right. */
export function metresInDoubt() {
  const { check, fix } = state;
  return check.picked || hasMovedOn() ? 0 : metresAmiss(plotWithId(check.plot?.id), fix, check.chosenAt);
}

/**
 * The scout's answer to that. Photos from before the doubt stay where they are.
 * @param {PlotName} plot
 */
export async function settleDoubt(plot) {
  const held = photosOfCheck().filter((photo) => !photo.plot);
  if (plot.id !== state.check.plot?.id) {
    await newCheck(plot, { picked: false });
    for (const { uuid } of held) await amend("photos", uuid, () => ({ check: state.check.id }));
    await reloadPhotos();
  }
  await correctPlot(plot, state.fix ?? held.at(-1)?.position ?? null);
}

/** Whether the scout has walked into another plot, by more than an error of GPS explains. */
function hasMovedOn() {
  const { check, fix } = state;
  // A choice made without GPS may have been made anywhere, so only the scout can say.
  if (check.byHand && !check.chosenAt) return false;
  return Boolean(plotUnderfoot() && metresAmiss(plotWithId(check.plot?.id), fix, check.chosenAt));
}

/**
 * Where the phone is now says nothing of a picked photo. Only its own position or the scout's word places it.
 * @param {Origin} origin
 */
async function turnToPicked({ takenAt, position }) {
  const { check, plots } = state;
  const others = photosOfCheck();
  const sameWalk = others.length
    ? others.some((other) => Math.abs(other.takenAt - takenAt) <= OVER_AFTER_MS)
    : check.byHand && !isOver(check);
  const chosen = sameWalk && check.byHand && !hasMovedOn() ? plotWithId(check.plot?.id) : null;
  // Beside the chosen plot, the scout's word outweighs the photo's GPS.
  const plot = position && !(chosen && metresTo(chosen, position) <= BUND_METRES) ? plotAt(plots, position) : chosen;
  if (!(sameWalk && plot?.id === check.plot?.id && (plot || check.picked))) await newCheck(plot, { picked: true });
}

/** From now on, a wandering GPS does not change the plot under the scout's thumb. */
export const holdCheck = () => setCheck({ ...state.check, begun: true, activeAt: Date.now() });

/** Lets go of a plot that the scout has left. */
export async function catchUp() {
  if (state.check.picked || isOver(state.check) || hasMovedOn()) await startCheck();
}

/**
 * The check that a new photo belongs to.
 * @param {Origin} origin
 */
export async function checkForPhoto(origin) {
  if (origin.picked) await turnToPicked(origin);
  else await catchUp();
  await holdCheck();
  return state.check;
}

watch(["fix", "plots"], async () => {
  const { check } = state;
  if (!check || check.picked) return;
  if (check.byHand) {
    // Once GPS agrees with the scout's choice, walking on releases it.
    const agrees = state.fix && !check.chosenAt && !metresInDoubt();
    if (agrees && plotWithId(check.plot?.id)) await setCheck({ ...check, chosenAt: state.fix });
    return;
  }
  const here = plotUnderfoot();
  if (!check.begun) {
    if (here?.id !== check.plot?.id) await setCheck({ ...check, plot: summaryOf(here) });
  } else if (here && !check.plot) {
    if (Date.now() - (photosOfCheck()[0]?.takenAt ?? Date.now()) > LATE_FIX_MS) return;
    await setCheck({ ...check, plot: summaryOf(here) });
    await movePhotos(photosOfCheck(), here);
  }
});
