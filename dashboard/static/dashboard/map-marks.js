// What is written on the map: epidemics and fields from afar, and each plot's sign and code from near.

/** @import { Plot, PlotMap } from "./plot-map.js" */

const MOST_LABELS = 250;
// The largest epidemics are named. More names than this would hide the map.
const PIXELS_AN_EPIDEMIC = 45_000;
const LETTER = 7.5;
// A plot narrower than this many pixels has no room for a sign.
const TINY = 13;

/** @param {string} tag @param {string} className @param {string} text */
export function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Gives out room for labels, first come first served, so that none covers another or leaves the map. */
export class Room {
  /** @type {number[][]} */
  #taken = [];

  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.width = width;
    this.height = height;
  }

  /** For a label centred on x and y. @param {number} x @param {number} y @param {number} width @param {number} height */
  take(x, y, width, height) {
    const [left, top, right, foot] = [x - width / 2, y - height / 2, x + width / 2, y + height / 2];
    if (left < 0 || top < 0 || right > this.width || foot > this.height) return false;
    if (this.#taken.some(([a, b, c, d]) => left < c && right > a && top < d && foot > b)) return false;
    this.keepClear(x, y, width, height);
    return true;
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  keepClear(x, y, width, height) {
    this.#taken.push([x - width / 2, y - height / 2, x + width / 2, y + height / 2]);
  }
}

/** @param {PlotMap} view @returns {Generator<L.Layer>} */
export function* marks(view) {
  const { map } = view;
  const seen = map.getBounds();
  const visible = [...view.plots.values()].filter((plot) => plot.state && seen.contains(plot.centre));
  if (view.distance !== "near") {
    const room = new Room(map.getSize().x, map.getSize().y);
    room.take(25, 40, 50, 80); // the zoom buttons
    room.keepClear(60, room.height - 16, 120, 32); // the scale bar
    yield* epidemics(view, room);
    yield* fields(view, visible, room);
  }
  for (const plot of visible) {
    const { sign, loud, key } = plot.look;
    if (view.tiles && view.distance === "far") return; // tiles paint their own dots
    if (!loud && (view.distance !== "near" || visible.length > MOST_LABELS)) continue;
    const { width, height } = box(map, [plot]);
    const room = Math.min(width, 2.5 * height);
    if (room >= TINY && view.distance !== "far") {
      const texts = view.distance === "near" ? [`${sign} ${plot.code}`.trim(), plot.code] : [];
      const text = texts.find((text) => room > LETTER * (text.length + 1)) ?? sign;
      yield label(plot.centre, element("span", `plot-label plot-label-${key}`, text));
    } else if (loud && room < TINY / 2) {
      const { fill, stroke, stripes } = plot.look;
      const style = { fillColor: stripes ? "#fff" : fill, color: stripes || stroke, weight: stripes ? 2 : 0.5 };
      const dot = L.circleMarker(plot.centre, { renderer: view.renderer, radius: 3, fillOpacity: 1, ...style });
      dot.options.bubblingMouseEvents = false;
      yield dot.on("click", () => view.choose(plot));
    }
  }
}

/** Each stands just above its plots, or failing that below. @param {PlotMap} view @param {Room} room */
function* epidemics(view, room) {
  let left = Math.max(3, Math.floor((room.width * room.height) / PIXELS_AN_EPIDEMIC));
  for (const epidemic of view.epidemics) {
    if (!left) return;
    const plots = plotsOf(view, epidemic.plots);
    const { x, y, height } = box(view.map, plots);
    const text = plots.length > 1 ? `${epidemic.title} · ${plots.length}` : epidemic.title;
    const width = 6.6 * text.length + 34;
    if (x < 0 || x > room.width) continue;
    const across = Math.max(width / 2, Math.min(x, room.width - width / 2));
    const down = [-1, 1].map((way) => y + way * (height / 2 + 14)).find((at) => room.take(across, at, width, 26));
    if (down === undefined) continue;
    left -= 1;
    const tag = element("span", `state state-${view.setup.looks[epidemic.state].tone} epidemic-label`, text);
    const at = view.map.containerPointToLatLng([across, down]);
    yield label(at, tag, true).on("click", () => view.chooseEpidemic(epidemic));
  }
}

/** @param {PlotMap} view @param {Plot[]} visible @param {Room} room */
function* fields(view, visible, room) {
  for (const plot of visible.filter(({ look }) => look.loud)) {
    const { x, y, width, height } = box(view.map, [plot]);
    room.keepClear(x, y, width, height);
  }
  /** @type {Map<number, Plot[]>} */
  const byField = new Map(view.setup.fields.map((/** @type {[number]} */ [id]) => [id, []]));
  for (const plot of visible) byField.get(plot.field)?.push(plot);
  for (const [id, name] of view.setup.fields) {
    const plots = byField.get(id) ?? [];
    if (!plots.length) continue;
    const { x, y, width, height } = box(view.map, plots);
    const needs = LETTER * name.length + 8;
    if (width < needs) continue;
    const within = [0, 22, -22, 44, -44].filter((step) => Math.abs(step) < height / 2);
    const down = within.map((step) => y + step).find((at) => room.take(x, at, needs, 20));
    if (down !== undefined)
      yield label(view.map.containerPointToLatLng([x, down]), element("span", "field-label", name));
  }
}

/** @param {PlotMap} view @param {number[]} ids */
export const plotsOf = (view, ids) => ids.flatMap((id) => view.plots.get(id) ?? []);

/** @param {Plot[]} plots */
export const boundsOf = (plots) => plots.reduce((all, { bounds }) => all.extend(bounds), L.latLngBounds([]));

/** In pixels on the map. @param {L.Map} map @param {Plot[]} plots */
function box(map, plots) {
  const all = boundsOf(plots);
  const corners = [all.getSouthWest(), all.getNorthEast()];
  const bounds = L.bounds(corners.map((corner) => map.latLngToContainerPoint(corner)));
  return { ...bounds.getCenter(), width: bounds.getSize().x, height: bounds.getSize().y };
}

/** The lists beside the map are the keyboard's way to the same places. @param {L.LatLng} at @param {HTMLElement} html */
function label(at, html, interactive = false) {
  const icon = L.divIcon({ html, className: "map-label", iconSize: [0, 0] });
  return L.marker(at, { icon, interactive, keyboard: false, zIndexOffset: interactive ? 1000 : -1000 });
}
