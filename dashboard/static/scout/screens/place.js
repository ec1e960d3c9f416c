// Which plot this is, above the screens that record something in one.
import {
  catchUp,
  correctPlot,
  metresInDoubt,
  movePhotos,
  photosOfCheck,
  plotUnderfoot,
  settleDoubt,
  startCheck,
  summaryOf,
} from "../check.js";
import { $, distanceText, say, tell } from "../page.js";
import { state, watch } from "../state.js";
import { doubtAbout, draftOf, keepDraft } from "../work.js";
import { pickPlot } from "./picker.js";

/** @import { PlotName } from "../geometry.js" */

const IN_A_PLOT = ["scout", "survey", "visit"];

// A draft keeps its own plot, wherever the scout walks meanwhile.
const subject = () => draftOf(state.screen) ?? state.check;

function sourceOfPlot() {
  const { check, gps, plots, plotsKept } = state;
  if (check.byHand) return "plot_by_hand";
  if (check.plot) return check.picked ? "plot_by_photo" : "plot_by_gps";
  if (!plots.length) return plotsKept ? "no_plots" : "plots_missing";
  if (check.picked) return /Android/.test(navigator.userAgent) ? "photo_unplaced_android" : "photo_unplaced";
  if (gps === "found") return plotUnderfoot() ? "gps_late" : "gps_outside";
  return `gps_${gps}`;
}

function draw() {
  const { check, screen } = state;
  $("place").hidden = !check || !IN_A_PLOT.includes(screen);
  if ($("place").hidden) return;
  const [draft, { plot }, here] = [draftOf(screen), subject(), plotUnderfoot()];
  tell($("plot-name"), plot ? say("plot", plot) : say("no_plot"));
  tell($("plot-source"), draft ? "" : say(sourceOfPlot()));
  tell($("change-plot"), say(plot ? "change_plot" : "choose_plot"));
  // Nothing can be sent until this is pressed.
  $("change-plot").className = `btn text-nowrap btn-${(draft || check.begun) && !plot ? "warning" : "outline-primary"}`;

  const metres = draft ? doubtAbout(draft) : metresInDoubt();
  // The question stays while photos wait for its answer, even if GPS has gone again.
  const held = !draft && plot && photosOfCheck().some((photo) => !photo.plot);
  $("doubt").hidden = !metres && !held;
  if (plot && !$("doubt").hidden) {
    tell(
      $("doubt-question"),
      say(metres ? "doubt" : "doubt_held", { code: plot.code, distance: distanceText(metres) }),
    );
    tell($("doubt-stay"), say("doubt_stay", plot));
    tell($("doubt-move"), here && metres ? say("doubt_move", here) : say("doubt_other"));
  }
  const elsewhere = !draft && !held && check.begun && plot && !check.byHand && here && here.id !== plot.id;
  tell($("moved"), elsewhere ? say("moved", here) : "");
}

/** @param {PlotName | null | undefined} plot @param {(plot: PlotName) => Promise<void>} forCheck */
async function choose(plot, forCheck) {
  const draft = draftOf(state.screen);
  if (!plot) return;
  if (!draft) return forCheck(plot);
  const body = plot.id === draft.plot?.id ? draft.body : { ...draft.body, task: null };
  await keepDraft({ ...draft, plot: summaryOf(plot), placed: Boolean(state.fix), body });
  const parts = (body.parts ?? []).map((/** @type {{ uuid: string }} */ part) => part.uuid);
  await movePhotos(
    state.photos.filter((photo) => parts.includes(photo.survey)),
    plot,
  );
}

watch(["screen"], () => ["survey", "visit"].includes(state.screen) && state.check && catchUp());
watch(["screen", "check", "drafts", "fix", "gps", "plots", "photos"], draw);

$("change-plot").addEventListener("click", async () => {
  if (state.screen !== "scout") return choose(await pickPlot(subject().plot, ""), settleDoubt);
  const count = photosOfCheck().length;
  await choose(await pickPlot(state.check.plot, count ? say("moves_photos", { count }) : ""), correctPlot);
});
$("doubt-stay").addEventListener("click", () => choose(subject().plot, settleDoubt));
$("doubt-move").addEventListener("click", async () => {
  const here = plotUnderfoot();
  await choose(here && here.id !== subject().plot?.id ? here : await pickPlot(null, ""), settleDoubt);
});
$("moved").addEventListener("click", startCheck);
