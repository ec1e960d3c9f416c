// One chart for each thing that was counted: its values against the threshold of each crop stage.
import { stageBands } from "./stage-bands.js";

/**
 * @typedef {Record<"value" | "low" | "high" | "before" | "threshold", (number | null)[]> &
 *   { unit: string, treated: boolean[] }} Counted
 */

const COUNT = "#18211c";
const THRESHOLD = "#b0231a";
const HIGHEST = "#b87400";
const BEFORE = "#6c737a";

/** @type {{ days: string[], stages: string[], isPlot: boolean, charts: Counted[] }} */
const data = JSON.parse(document.getElementById("count-data").textContent);
const words = document.getElementById("count-charts").dataset;

/** @param {HTMLCanvasElement} canvas */
function draw(canvas) {
  const counted = data.charts[Number(canvas.dataset.count)];
  /** @param {"value" | "high" | "before" | "threshold"} name @param {string} colour */
  const line = (name, colour) => ({
    type: "line",
    label: words[name],
    data: counted[name],
    borderColor: colour,
    backgroundColor: colour,
    spanGaps: true,
    clip: 8,
  });
  const intervals = counted.low.map((low, index) => (low === null ? null : [low, counted.high[index]]));
  /** @type {any[]} */
  const datasets = [
    { ...line("value", COUNT), borderWidth: 2.5, pointRadius: 3.5 },
    data.isPlot
      ? { type: "bar", data: intervals, backgroundColor: "rgba(24, 33, 28, .3)", barThickness: 4 }
      : { ...line("high", HIGHEST), showLine: false, pointStyle: "triangle", pointRadius: 5 },
    { ...line("threshold", THRESHOLD), stepped: "middle", spanGaps: false, borderWidth: 2, pointRadius: 0 },
    { ...line("before", BEFORE), borderDash: [4, 3], borderWidth: 1.25, pointRadius: 1.5 },
  ];
  const signs = counted.treated.map((treated) => (treated ? "✚" : ""));
  new Chart(canvas, {
    type: "line",
    data: { labels: data.days, datasets },
    plugins: [stageBands(data.stages, signs)],
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: document.documentElement.lang,
      layout: { padding: { top: 36 } },
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { offset: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 24 } },
        y: { min: 0, grace: "10%", border: { display: false }, ticks: { maxTicksLimit: 6 } },
      },
      plugins: {
        legend: { display: false },
        tooltip: {
          filter: ({ dataset, raw }) => Boolean(dataset.label) && raw !== null,
          callbacks: { label: ({ dataset, formattedValue }) => `${dataset.label}: ${formattedValue}${counted.unit}` },
        },
      },
    },
  });
}

document.querySelectorAll("canvas[data-count]").forEach(draw);
