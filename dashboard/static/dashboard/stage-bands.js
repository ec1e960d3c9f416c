// What the charts of surveys and of photos share: the crop's stages along the top, and signs under them.

const MARK = "#12432a";

/**
 * Runs of one value, as [value, first index, last index].
 * @param {any[]} values
 */
export function runs(values) {
  /** @type {[any, number, number][]} */
  const found = [];
  values.forEach((value, index) => {
    if (index && value === values[index - 1]) found[found.length - 1][2] = index;
    else found.push([value, index, index]);
  });
  return found.filter(([value]) => value);
}

/**
 * Each list has one entry a day. The chart must leave 36 px free at its top.
 * @param {string[]} stages @param {string[]} signs @returns {import("chart.js").Plugin}
 */
export function stageBands(stages, signs) {
  return {
    id: "stage-bands",
    beforeDatasetsDraw({ ctx, scales: { x } }) {
      const step = x.width / stages.length;
      const left = (/** @type {number} */ index) => x.left + index * step;
      ctx.save();
      ctx.font = `11px ${Chart.defaults.font.family}`;
      ctx.textBaseline = "middle";
      for (const [stage, first, last] of runs(stages)) {
        const width = (last - first + 1) * step;
        ctx.fillStyle = "#e9efe6";
        ctx.fillRect(left(first), 0, width - 2, 17);
        ctx.fillStyle = MARK;
        if (ctx.measureText(stage).width < width - 8) ctx.fillText(stage, left(first) + 4, 9);
      }
      ctx.fillStyle = MARK;
      ctx.textAlign = "center";
      signs.forEach((sign, index) => {
        ctx.fillText(sign, left(index + 0.5), 26);
      });
      ctx.restore();
    },
  };
}

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.color = "#4d545b";
