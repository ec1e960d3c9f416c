// One chart a condition: the share of photos above, then the photos behind it, then the weather.
import { runs, stageBands } from "./stage-bands.js";

/** @typedef {Record<"share" | "showing" | "before" | "outbreaks" | "weather", number[]>} Series A gap is null. */
/**
 * @typedef {Record<"usable" | "unusable" | "usableBefore" | "visits" | "treatments", number[]> &
 *   { days: string[], stages: string[], forecast: boolean[], conditions: Record<string, Series> }} Chronicle
 */

const SEEN = "#8a3b00";
const BEFORE = "#6c737a";
const PHOTOS = "#9db8a6";
const UNUSABLE = "#d5d8dc";
const WEATHER = "#3f78bd";
const FORECAST = "#a9c7e8";
const OUTBREAK = "rgba(198, 47, 38, .13)";

/** @type {Chronicle} */
const data = JSON.parse(document.getElementById("chart-data").textContent);
const words = document.getElementById("charts").dataset;
/** @param {string} sentence @param {Record<string, unknown>} values */
const fill = (sentence, values) => sentence.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
/** @param {number | string} value */
const percent = (value) => `${Math.round(Number(value))}%`;
/** @param {(number | null)[]} values */
const known = (values) => values.some((value) => value !== null);

const signs = data.days.map((_, index) => `${data.visits[index] ? "▼" : ""}${data.treatments[index] ? "✚" : ""}`);

/** @param {Series} series @returns {import("chart.js").Plugin} */
function marks(series) {
  return {
    id: "marks",
    beforeDatasetsDraw({ ctx, scales: { x, share } }) {
      const step = x.width / data.days.length;
      const left = (/** @type {number} */ index) => x.left + index * step;
      ctx.save();
      ctx.fillStyle = OUTBREAK;
      for (const [, first, last] of runs(series.outbreaks.map(Boolean))) {
        ctx.fillRect(left(first), share.top, (last - first + 1) * step, share.height);
      }
      ctx.restore();
    },
  };
}

/** @param {Series} series @param {number} index */
function describe(series, index) {
  const usable = data.usable[index];
  const lines = [
    usable
      ? fill(words.share, { share: percent(series.share[index]), showing: series.showing[index], usable })
      : words.gap,
    data.unusable[index] && fill(words.unusable, { count: data.unusable[index] }),
    series.before[index] !== null &&
      fill(words.before, { share: percent(series.before[index]), usable: data.usableBefore[index] }),
    series.outbreaks[index] && fill(words.outbreaks, { count: series.outbreaks[index] }),
    data.visits[index] && fill(words.visits, { count: data.visits[index] }),
    data.treatments[index] && fill(words.treatments, { count: data.treatments[index] }),
    series.weather[index] !== null &&
      fill(data.forecast[index] ? words.forecast : words.weather, { share: percent(series.weather[index]) }),
  ];
  return lines.filter(Boolean).map(String);
}

// All share one scale, so that a trace of one condition does not look like an epidemic of it.
const highest = Math.max(...Object.values(data.conditions).flatMap(({ share, before }) => [...share, ...before]));
const top = [10, 20, 40, 60, 80, 100].find((step) => step >= highest) ?? 100;
const mostPhotos = Math.max(1, ...data.usable.map((usable, index) => usable + data.unusable[index]));

/** @param {string} title @param {number} max @param {string} [label] */
function strip(title, max, label) {
  return {
    stack: "rows",
    stackWeight: 1,
    min: 0,
    max: max * 1.45, // room between the rows
    grid: { display: false },
    border: { display: false },
    afterBuildTicks: (/** @type {import("chart.js").Scale} */ scale) => (scale.ticks = [{ value: max / 2 }]),
    ticks: { callback: () => (label ? [title, label] : title), font: { size: 10 } },
  };
}

/** @param {PageElement} canvas */
function draw(canvas) {
  const series = data.conditions[canvas.dataset.condition];
  const line = { type: "line", yAxisID: "share", clip: 8 };
  const bar = { type: "bar", categoryPercentage: 1, barPercentage: 0.8 };
  const largest = Math.max(1.5, Math.min(4, (0.3 * (canvas.parentElement?.clientWidth ?? 0)) / data.days.length));
  /** @type {any[]} */
  const datasets = [
    {
      ...line,
      data: series.share,
      borderColor: SEEN,
      borderWidth: 2,
      // A share of one or two photos is drawn hollow: it says little.
      pointBackgroundColor: data.usable.map((usable) => (usable < 3 ? "#fff" : SEEN)),
      pointBorderWidth: 1.25,
      pointRadius: data.usable.map((usable) => Math.min(largest, 2 + Math.sqrt(usable) / 3)),
    },
    {
      ...line,
      data: series.before,
      borderColor: BEFORE,
      backgroundColor: BEFORE,
      borderDash: [4, 3],
      borderWidth: 1.25,
      pointRadius: 1.25,
    },
    { ...bar, yAxisID: "photos", data: data.usable, backgroundColor: PHOTOS },
    { ...bar, yAxisID: "photos", data: data.unusable, backgroundColor: UNUSABLE },
  ];
  /** @type {Record<string, any>} */
  const scales = {
    x: { stacked: true, offset: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 24 } },
  };
  if (known(series.weather)) {
    const backgroundColor = data.forecast.map((forecast) => (forecast ? FORECAST : WEATHER));
    datasets.push({ ...bar, yAxisID: "weather", data: series.weather, backgroundColor, minBarLength: 1 });
    scales.weather = strip(words.weatherRow, 100);
  }
  scales.photos = { ...strip(words.photosRow, mostPhotos, `≤ ${mostPhotos}`), stacked: true };
  scales.share = {
    stack: "rows",
    stackWeight: 4,
    min: 0,
    max: top,
    border: { display: false },
    ticks: { stepSize: top / 2, callback: percent },
  };
  new Chart(/** @type {any} */ (canvas), {
    data: { labels: data.days, datasets },
    plugins: [marks(series), stageBands(data.stages, signs)],
    options: {
      animation: false,
      maintainAspectRatio: false,
      layout: { padding: { top: 36 } },
      interaction: { mode: "index", intersect: false },
      scales,
      plugins: {
        legend: { display: false },
        tooltip: {
          displayColors: false,
          filter: (_, position) => position === 0,
          callbacks: {
            title: ([{ label, dataIndex }]) => [label, data.stages[dataIndex]].filter(Boolean).join(" · "),
            label: ({ dataIndex }) => describe(series, dataIndex),
          },
        },
      },
    },
  });
}

document.querySelectorAll("canvas[data-condition]").forEach(draw);
