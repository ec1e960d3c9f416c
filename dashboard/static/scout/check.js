// A check is one walk through one plot. This decides which plot that is.
import { BUND_METRES, metresApart, metresTo, plotAt } from "./geometry.js";
import { reloadPhotos, state, update, watch } from "./state.js";
import { amendPhoto, keep, recall } from "./store.js";

const OVER_AFTER_MS = 30 * 60 * 1000;
// GPS that answers this soon after a photo still says where it was taken.
const LATE_FIX_MS = 2 * 60 * 1000;

const summaryOf = (plot) => plot && { id: plot.id, code: plot.code, field: plot.field };
const isOver = (check) => check.activeAt && Date.now() - check.activeAt > OVER_AFTER_MS;

export const plotUnderfoot = () => (state.fix ? plotAt(state.plots, state.fix) : null);
export const photosOfCheck = () => state.photos.filter((photo) => photo.check === state.check?.id);

function setCheck(check) {
  update({ check });
  return keep(`check/${state.cooperative.slug}`, check);
}

export function startCheck() {
  update({ shown: null, complaint: "" });
  return setCheck({ id: Date.now(), plot: summaryOf(plotUnderfoot()), byHand: false, begun: false });
}

export async function resumeCheck() {
  const check = await recall(`check/${state.cooperative.slug}`);
  await (check && (check.begun || check.byHand) && !isOver(check) ? setCheck(check) : startCheck());
}

export async function movePhotos(photos, plot) {
  for (const { uuid } of photos) {
    await amendPhoto(uuid, (photo) => {
      if (photo.plot?.id === plot.id) return {};
      // A photo that is moved by itself leaves its check, whose answer is about another plot.
      const check = photo.check === state.check.id && state.check.plot?.id === plot.id ? photo.check : null;
      return { plot: summaryOf(plot), check, state: "waiting", attempts: 0 };
    });
  }
  await reloadPhotos();
}

/** The scout's word, for the photos already taken too. */
export async function correctPlot(plot) {
  await setCheck({ ...state.check, plot: summaryOf(plot), byHand: true, chosenAt: state.fix, activeAt: Date.now() });
  await movePhotos(photosOfCheck(), plot);
}

/** Whether the scout has walked into another plot, by more than an error of GPS explains. */
function hasMovedOn() {
  const { check, fix } = state;
  const plot = state.plots.find(({ id }) => id === check.plot?.id);
  const here = plotUnderfoot();
  if (!plot || !here || here === plot) return false;
  const doubt = BUND_METRES + fix.accuracy;
  if (check.byHand && !(check.chosenAt && metresApart(check.chosenAt, fix) > doubt)) return false;
  return metresTo(plot, fix) > doubt;
}

/** The check that a new photo belongs to. */
export async function checkForPhoto() {
  if (isOver(state.check) || hasMovedOn()) await startCheck();
  await setCheck({ ...state.check, begun: true, activeAt: Date.now() });
  return state.check;
}

watch(["fix", "plots"], async () => {
  const { check } = state;
  if (!check || check.byHand) return;
  const here = plotUnderfoot();
  if (!check.begun) {
    if (here?.id !== check.plot?.id) await setCheck({ ...check, plot: summaryOf(here) });
  } else if (here && !check.plot) {
    if (Date.now() - (photosOfCheck()[0]?.takenAt ?? Date.now()) > LATE_FIX_MS) return;
    await setCheck({ ...check, plot: summaryOf(here) });
    await movePhotos(photosOfCheck(), here);
  }
});
