// Distances to plots, on a flat sheet centred on the phone: exact enough over a few kilometres.

/**
 * @typedef {{ lon: number, lat: number }} Position
 * @typedef {Position & { accuracy: number }} Fix
 * @typedef {{ id: number, code: string, field: string }} PlotName
 * @typedef {{ type: "Polygon", coordinates: number[][][] } | { type: "MultiPolygon", coordinates: number[][][][] }} Outline
 * @typedef {PlotName & Position & { hectares: number, reach: number, boundary: Outline }} Plot
 */

const METRES_PER_DEGREE = 111_200;

// People stand on the bund, and GPS wanders. The server allows the same.
export const BUND_METRES = 25;
export const ROUGH_METRES = 50; // a position from masts alone would pick a plot at random

/**
 * Metres east and north of an origin.
 * @param {number[]} corner @param {Position} origin
 */
export function offset([lon, lat], origin) {
  const east = (lon - origin.lon) * METRES_PER_DEGREE * Math.cos((origin.lat * Math.PI) / 180);
  return [east, (lat - origin.lat) * METRES_PER_DEGREE];
}

/** @param {Position} a @param {Position} b */
export const metresApart = (a, b) => Math.hypot(...offset([a.lon, a.lat], b));

/** @param {Pick<Plot, "boundary">} plot @param {Position} origin */
export function ringsAround({ boundary }, origin) {
  const rings = boundary.type === "Polygon" ? boundary.coordinates : boundary.coordinates.flat();
  return rings.map((ring) => ring.map((corner) => offset(corner, origin)));
}

/**
 * Zero inside the plot; else the way to its nearest edge. A hole is outside.
 * @param {Plot} plot @param {Position} position
 */
export function metresTo(plot, position) {
  let inside = false;
  let nearest = Infinity;
  for (const ring of ringsAround(plot, position)) {
    for (let index = 1; index < ring.length; index++) {
      const [x, y] = ring[index - 1];
      const [dx, dy] = [ring[index][0] - x, ring[index][1] - y];
      if (y > 0 !== ring[index][1] > 0 && x - (y / dy) * dx > 0) inside = !inside;
      const along = Math.min(1, Math.max(0, -(x * dx + y * dy) / (dx * dx + dy * dy || 1)));
      nearest = Math.min(nearest, Math.hypot(x + along * dx, y + along * dy));
    }
  }
  return inside ? 0 : nearest;
}

/**
 * Nearest first. Where plots overlap, the smaller is the more exact answer.
 * @param {Plot[]} plots @param {Position} position
 */
export function byDistance(plots, position) {
  return plots
    .map((plot) => ({ plot, metres: metresTo(plot, position) }))
    .sort((a, b) => a.metres - b.metres || a.plot.hectares - b.plot.hectares);
}

/** @param {Plot[]} plots @param {Position} position */
export function plotAt(plots, position) {
  const candidates = plots.filter((plot) => metresApart(plot, position) < plot.reach + 2 * BUND_METRES);
  const [nearest] = byDistance(candidates, position);
  return nearest?.metres <= BUND_METRES ? nearest.plot : null;
}

/**
 * Adds each plot's radius, which spares `plotAt` the outlines of far plots at every fix.
 * @param {Omit<Plot, "reach">[]} plots @returns {Plot[]}
 */
export function withReach(plots) {
  return plots.map((plot) => {
    const corners = ringsAround(plot, plot).flat();
    return { ...plot, reach: corners.reduce((far, corner) => Math.max(far, Math.hypot(...corner)), 0) };
  });
}

/**
 * How far GPS puts the phone from a plot, if an error of GPS cannot explain that. Otherwise 0.
 * @param {Plot | undefined} plot
 * @param {Fix | null} fix
 * @param {Position | null} [vouchedAt] Where the scout last stood and said that it is this plot
 */
export function metresAmiss(plot, fix, vouchedAt) {
  if (!plot || !fix) return 0;
  const [metres, doubt] = [metresTo(plot, fix), BUND_METRES + fix.accuracy];
  return metres > doubt && !(vouchedAt && metresApart(vouchedAt, fix) <= doubt) ? metres : 0;
}

/**
 * The first `most` stops of a walk that always goes on to the nearest that is left.
 * @template {Position} Stop
 * @param {Stop[]} stops @param {Position} start @param {number} most
 */
export function walkFrom(stops, start, most) {
  const [left, walk] = [[...stops], /** @type {Stop[]} */ ([])];
  while (left.length && walk.length < most) {
    const ways = left.map((stop) => metresApart(stop, walk.at(-1) ?? start));
    walk.push(...left.splice(ways.indexOf(Math.min(...ways)), 1));
  }
  return walk;
}
