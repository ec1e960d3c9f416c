// Thousands of plots, painted on tiles. A pan then paints only what it uncovers.

/** @import { Distance, Look, Plot, PlotMap } from "./plot-map.js" */
/**
 * The server's `_rough`. Each list has an entry a plot.
 * @typedef {Record<"ids" | "fields" | "x" | "y" | "areas" | "stretches" | "turns", number[]> & { codes: string[] }} Rough
 * A rectangle of the plot's area, length and direction, in pixels at zoom 0. Its sides are half as long as the plot's.
 * @typedef {{ x: number, y: number, long: number, wide: number, cos: number, sin: number }} Block
 * @typedef {Plot & { block: Block }} Painted
 */

const SIDE = 256;
const EQUATOR_METRES = 40_075_017;
// No line or dot reaches further from its plot.
const MARGIN = 6;
// A plot that must show is never drawn smaller than twice this.
const DOT = 3;

/** @param {L.LatLngExpression} at */
const project = (at) => L.CRS.EPSG3857.latLngToPoint(at, 0);

/** @param {HTMLCanvasElement} canvas */
const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** Plots with the outline of a rectangle, for until their own is needed. @param {Rough} rough @param {Look} look */
export function* roughPlots(rough, look) {
  let [id, east, north] = [0, 0, 0];
  for (let n = 0; n < rough.ids.length; n++) {
    id += rough.ids[n];
    east += rough.x[n];
    north += rough.y[n];
    const centre = L.latLng(north / 1e5, east / 1e5);
    const narrowing = Math.cos((centre.lat * Math.PI) / 180);
    const perMetre = SIDE / EQUATOR_METRES / narrowing;
    const half = (Math.sqrt(10 * rough.areas[n]) / 2) * perMetre;
    const stretch = 2 ** (rough.stretches[n] / 4);
    const turn = (-rough.turns[n] * Math.PI) / 18;
    const { x, y } = project(centre);
    const block = { x, y, long: half * stretch, wide: half / stretch, cos: Math.cos(turn), sin: Math.sin(turn) };
    const [cos, sin, degrees] = [Math.abs(block.cos), Math.abs(block.sin), 360 / SIDE];
    const across = (block.long * cos + block.wide * sin) * degrees;
    const up = (block.long * sin + block.wide * cos) * degrees * narrowing;
    const bounds = L.latLngBounds([centre.lat - up, centre.lng - across], [centre.lat + up, centre.lng + across]);
    yield {
      id,
      code: rough.codes[n],
      field: rough.fields[n],
      hectares: rough.areas[n] / 1000,
      centre,
      bounds,
      block,
      state: "",
      look,
    };
  }
}

/** In pixels at zoom 0. @param {Plot} plot @returns {{ x: number, y: number }[][]} */
function projected(plot) {
  if (plot.rings) {
    plot.projected ??= plot.rings.map((ring) => ring.map(project));
    return plot.projected;
  }
  const { x, y, long, wide, cos, sin } = /** @type {Painted} */ (plot).block;
  /** @param {number} a @param {number} b */
  const corner = (a, b) => ({ x: x + a * cos - b * sin, y: y + a * sin + b * cos });
  return [[corner(-long, -wide), corner(long, -wide), corner(long, wide), corner(-long, wide)]];
}

/** @param {Plot} plot */
export const ringsOf = (plot) =>
  plot.rings ?? projected(plot).map((ring) => ring.map(({ x, y }) => L.CRS.EPSG3857.pointToLatLng(L.point(x, y), 0)));

/** @param {Plot} plot @param {number} scale @param {number} left @param {number} top */
function pathOf(plot, scale, left, top) {
  const path = new Path2D();
  for (const ring of projected(plot)) {
    path.moveTo(ring[0].x * scale - left, ring[0].y * scale - top);
    for (const { x, y } of ring.slice(1)) path.lineTo(x * scale - left, y * scale - top);
    path.closePath();
  }
  return path;
}

/**
 * All that may reach into a square.
 * @template {Plot} P @param {P[]} plots @param {number} left @param {number} top @param {number} side @param {number} scale
 */
function within(plots, left, top, side, scale) {
  const corners = [-MARGIN, side + MARGIN].map((way) => L.point(left + way, top + way).divideBy(scale));
  const square = L.latLngBounds(corners.map((corner) => L.CRS.EPSG3857.pointToLatLng(corner, 0)));
  return plots.filter((plot) => square.intersects(plot.bounds));
}

export class Tiles {
  /** @type {Map<HTMLElement, L.Coords>} */
  #tiles = new Map();
  /** Those that must show come last. @type {Painted[]} */
  #plots = [];
  /** @type {Record<string, CanvasPattern | null>} */
  #patterns = {};
  #pen = penOf(document.createElement("canvas"));

  /** @param {PlotMap} view */
  constructor(view) {
    this.view = view;
    view.map.createPane("plots").style.zIndex = "350";
    const options = { pane: "plots", maxZoom: view.map.getMaxZoom(), updateWhenIdle: false, updateWhenZooming: false };
    const createTile = (/** @type {L.Coords} */ coords) => {
      const tile = document.createElement("canvas");
      tile.width = tile.height = SIDE * Math.min(2, Math.ceil(devicePixelRatio));
      this.#tiles.set(tile, coords);
      this.#paint(tile, coords);
      return tile;
    };
    Object.assign(L.gridLayer(options), { createTile })
      .on("tileunload", ({ tile }) => this.#tiles.delete(tile))
      .addTo(view.map);
  }

  /** Every tile, or only those of some plots. @param {Plot[]} [changed] */
  repaint(changed) {
    const plots = /** @type {Painted[]} */ ([...this.view.plots.values()]).filter((plot) => plot.state);
    this.#plots = [...plots.filter(({ look }) => !look.loud), ...plots.filter(({ look }) => look.loud)];
    for (const [tile, { x, y, z }] of this.#tiles) {
      if (changed && !within(changed, x * SIDE, y * SIDE, SIDE, 2 ** z).length) continue;
      this.#paint(/** @type {HTMLCanvasElement} */ (tile), { x, y, z });
    }
  }

  /** The plot that is drawn there, or else one whose dot is. @param {L.LatLng} at */
  plotAt(at) {
    const scale = 2 ** this.view.map.getZoom();
    const { x, y } = project(at).multiplyBy(scale);
    const near = within(this.#plots, x, y, 0, scale).reverse();
    const away = (/** @type {Painted} */ { block }) => Math.hypot(block.x * scale - x, block.y * scale - y);
    return (
      near.find((plot) => this.#pen.isPointInPath(pathOf(plot, scale, x, y), 0, 0, "evenodd")) ??
      near.sort((a, b) => away(a) - away(b)).find((plot) => away(plot) <= MARGIN)
    );
  }

  /** @param {HTMLCanvasElement} tile @param {{ x: number, y: number, z: number }} coords */
  #paint(tile, { x, y, z }) {
    const pen = penOf(tile);
    const [scale, left, top, sharpness] = [2 ** z, x * SIDE, y * SIDE, tile.width / SIDE];
    const [plots, distance] = [within(this.#plots, left, top, SIDE, scale), this.view.distanceAt(z)];
    pen.setTransform(sharpness, 0, 0, sharpness, 0, 0);
    pen.clearRect(0, 0, SIDE, SIDE);
    if (distance !== "far") {
      for (const plot of plots) this.#shape(pen, plot, distance, pathOf(plot, scale, left, top));
      return;
    }
    /** @param {Painted} plot @param {string} colour @param {number} edge */
    const fill = ({ block, look }, colour, edge) => {
      const { cos, sin } = block;
      const [across, down] = [block.x * scale - left, block.y * scale - top];
      const least = look.loud ? DOT + edge - 1.5 : 0;
      const [long, wide] = [Math.max(least, block.long * scale + edge), Math.max(least, block.wide * scale + edge)];
      const s = sharpness;
      pen.setTransform(cos * s, sin * s, -sin * s, cos * s, across * s, down * s);
      pen.fillStyle = colour;
      pen.fillRect(-long, -wide, 2 * long, 2 * wide);
    };
    // Every plot drawn wide, under the others, leaves only the edge of each field showing.
    for (const plot of plots) fill(plot, "#4c6b55", 3);
    for (const plot of plots) {
      const { stripes, afar, fill: colour } = plot.look;
      fill(plot, stripes || afar || colour, 1.5);
      if (stripes) fill(plot, colour, -0.5);
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {Plot} plot @param {Distance} distance @param {Path2D} path */
  #shape(pen, { look }, distance, path) {
    const { fillColor, fillOpacity, color, weight } = this.view.style(look, distance);
    pen.fillStyle = look.stripes ? this.#stripes(look.key, look.fill, look.stripes) : fillColor;
    pen.globalAlpha = fillOpacity;
    pen.fill(path, "evenodd");
    Object.assign(pen, { globalAlpha: 1, strokeStyle: color, lineWidth: weight });
    pen.setLineDash(look.dashes ? look.dashes.split(" ").map(Number) : []);
    pen.stroke(path);
  }

  /** @param {string} key @param {string} fillStyle @param {string} strokeStyle */
  #stripes(key, fillStyle, strokeStyle) {
    if (!this.#patterns[key]) {
      const tile = Object.assign(document.createElement("canvas"), { width: 8, height: 8 });
      const pen = Object.assign(penOf(tile), { fillStyle, strokeStyle, lineWidth: 2.5 });
      pen.fillRect(0, 0, 8, 8);
      pen.stroke(new Path2D("M-2 2L2-2M0 8L8 0M6 10l4-4"));
      this.#patterns[key] = pen.createPattern(tile, "repeat");
    }
    return this.#patterns[key] ?? fillStyle;
  }
}
