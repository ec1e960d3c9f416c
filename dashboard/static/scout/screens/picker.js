// Choosing a plot by hand, from a sketch of the nearby outlines or from a list.
import { plotWithId } from "../check.js";
import { byDistance, offset, ringsAround } from "../geometry.js";
import { $, ask, distanceText, say, stamp, svg, tell } from "../page.js";
import { state } from "../state.js";

/** @import { Plot, PlotName } from "../geometry.js" */

const LISTED = 30;
const SKETCHED = 60;
const FRAMED = 8;

const dialog = $("picker");
/** @param {string} text */
const plain = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("đ", "d");

/** @type {PlotName | null} */
let current = null;

/** @param {Plot[]} plots */
function drawSketch(plots) {
  const origin = plots[0];
  const rings = plots.map((plot) => ringsAround(plot, origin));
  const near = plots.filter((plot) => Math.hypot(...offset([plot.lon, plot.lat], origin)) < origin.reach + 400);
  const corners = near.slice(0, FRAMED).flatMap((plot) => ringsAround(plot, origin).flat());
  const [[west, east], [south, north]] = [0, 1].map((axis) =>
    corners.reduce(([low, high], corner) => [Math.min(low, corner[axis]), Math.max(high, corner[axis])], [-20, 20]),
  );
  const half = 0.55 * Math.max(east - west, north - south);
  const outlines = plots.map((plot, index) => {
    const path = rings[index].map((ring) => `M${ring.map(([x, y]) => `${x} ${-y}`).join("L")}Z`).join("");
    const outline = svg("path", { d: path, class: plot.id === current?.id ? "chosen" : "" });
    outline.addEventListener("click", () => dialog.close(String(plot.id)));
    return outline;
  });
  const marks = plots.map((plot) => {
    const [x, y] = offset([plot.lon, plot.lat], origin);
    return svg("text", { x, y: -y, "font-size": half / 9 }, plot.code);
  });
  if (state.fix) {
    const [x, y] = offset([state.fix.lon, state.fix.lat], origin);
    marks.unshift(svg("circle", { cx: x, cy: -y, r: half / 18 }));
  }
  const frame = [(west + east) / 2 - half, -(south + north) / 2 - half, 2 * half, 2 * half];
  $("sketch").setAttribute("viewBox", frame.join(" "));
  $("sketch").replaceChildren(...outlines, ...marks);
}

function drawChoices() {
  const wanted = plain($("plot-search").value.trim());
  const matches = state.plots.filter(({ code, field }) => plain(`${code} ${field}`).includes(wanted));
  /** @type {{ plot: Plot, metres?: number }[]} */
  const choices = state.fix ? byDistance(matches, state.fix) : matches.map((plot) => ({ plot }));
  // A code typed in full comes first, however many longer ones contain it.
  choices.sort((a, b) => Number(plain(b.plot.code) === wanted) - Number(plain(a.plot.code) === wanted));
  $("sketch").toggleAttribute("hidden", !choices.length);
  if (choices.length)
    drawSketch(
      byDistance(state.plots, choices[0].plot)
        .slice(0, SKETCHED)
        .map(({ plot }) => plot),
    );
  $("plot-choices").replaceChildren(
    ...choices.slice(0, LISTED).map(({ plot, metres }) => {
      const { root, name, distance } = stamp("plot-choice");
      name.textContent = say("plot", plot);
      distance.textContent = metres === undefined ? "" : distanceText(metres);
      root.addEventListener("click", () => dialog.close(String(plot.id)));
      return root;
    }),
  );
  const more = choices.length > LISTED ? say("more_plots") : "";
  tell($("picker-end"), choices.length ? more : say(state.plots.length ? "no_match" : "no_plots"));
}

/**
 * Resolves to the chosen plot, or to nothing.
 * @param {PlotName | null} plot @param {string} note @returns {Promise<Plot | undefined>}
 */
export async function pickPlot(plot, note) {
  current = plot;
  tell($("picker-note"), note);
  $("plot-search").value = "";
  drawChoices();
  return plotWithId(Number(await ask("picker")));
}

$("plot-search").addEventListener("input", drawChoices);
