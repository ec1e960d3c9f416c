// The twin of surveys/sums.py.

/** @typedef {Record<string, number>} Point `examined`, `affected` and perhaps grades; or `count` and `area_m2`. */

export const GRADES = [1, 3, 5, 7, 9];

const Z = 1.96;
// Student's t at 95%, for one degree of freedom and upwards.
const T = [12.71, 4.3, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23];

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
/**
 * Or 3 in ten frames of 0.2 m² could land a hair beyond a threshold that it only equals.
 * @param {number} number
 */
const rounded = (number) => Math.abs(Number(number.toFixed(6)));

/**
 * The value, its 95% interval, and the disease index if the points are graded.
 * @param {Point[]} points
 */
export function pool(points) {
  const isShare = !("count" in points[0]);
  const pairs = points.map((point) => (isShare ? [point.affected, point.examined] : [point.count, point.area_m2]));
  const [found, looked] = [0, 1].map((column) => sum(pairs.map((pair) => pair[column])));
  const rate = found / looked;
  // A score interval: Wilson's for a share, and Poisson's for a density.
  const variance = isShare ? rate * (1 - rate) : rate;
  const width = squaredWidth(pairs, rate, variance) / looked;
  const half = Math.sqrt(width * variance + width ** 2 / 4);
  const ends = [-half, half].map((side) => (rate + width / 2 + side) / (isShare ? 1 + width : 1));
  const [value, low, high] = [rate, ...ends].map((number) => rounded(isShare ? 100 * number : number));
  const marks = sum(points.flatMap((point) => GRADES.map((grade) => grade * point[`grade${grade}`])));
  return { value, low, high, index: Number.isNaN(marks) ? null : rounded((100 * marks) / (9 * looked)) };
}

/** @param {number[][]} pairs @param {number} rate @param {number} variance */
function squaredWidth(pairs, rate, variance) {
  const freedom = pairs.length - 1;
  if (!freedom || !variance) return Z ** 2;
  const spread = sum(pairs.map(([found, looked]) => (found - rate * looked) ** 2 / (variance * looked))) / freedom;
  return Math.max(Z ** 2, (T[freedom - 1] ?? Z + 2.6 / freedom) ** 2 * spread);
}

/**
 * Empty where there is no threshold.
 * @param {number} value @param {number | undefined} threshold
 */
export function levelOf(value, threshold) {
  if (threshold === undefined) return "";
  if (value > threshold) return value > 2 * threshold ? "heavy" : "medium";
  return value >= threshold / 2 ? "light" : "none";
}
