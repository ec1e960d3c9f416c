// Plots on a Leaflet map. Nothing here needs tiles.
import { marks, plotsOf } from "./map-marks.js";

/**
 * @typedef {{ key: string, label: string, tone: string, fill: string, stroke: string, sign: string, ink: string,
 *   stripes: string, dashes: string, afar: string, loud: boolean }} Look
 * @typedef {{ id: number, code: string, field: number, hectares: number, layer: L.Polygon, centre: L.LatLng,
 *   state: string, look: Look }} Plot
 * @typedef {{ title: string, plots: number[], state: string, url: string }} Epidemic
 */

// SVG is sharper, but only a canvas stays quick with thousands of plots.
const MOST_IN_SVG = 800;
// The side of a middling plot, in pixels, below which plots merge into fields, and above which codes fit.
const [FAR, NEAR] = [15, 46];

/** @param {string} address @param {number} id */
export const withId = (address, id) => address.replace(/0(\/?)$/, `${id}$1`);

/** @param {string} address */
export async function get(address) {
  const response = await fetch(address);
  // A redirect leads to the login page.
  if (!response.ok || response.redirected) throw new Error(`${address}: ${response.status}`);
  return response;
}

/** @param {Plot[]} plots */
export const boundsOf = (plots) => plots.reduce((all, { layer }) => all.extend(layer.getBounds()), L.latLngBounds([]));

export class PlotMap {
  /** @type {Map<number, Plot>} */
  plots = new Map();
  /** @type {Epidemic[]} */
  epidemics = [];
  /** @type {"far" | "middle" | "near"} */
  distance = "near";
  query = "";
  #asked = 0;
  #side = 1;

  /** @param {L.Map} map @param {(plot: Plot) => void} choose @param {(epidemic: Epidemic) => void} chooseEpidemic */
  constructor(map, choose, chooseEpidemic) {
    this.map = map;
    this.choose = choose;
    this.chooseEpidemic = chooseEpidemic;
    this.setup = JSON.parse(document.getElementById("map-setup").textContent);
    this.problem = document.getElementById("map-problem");
    this.marks = L.layerGroup().addTo(map);
    this.rings = L.layerGroup().addTo(map);
    map.options.zoomSnap = 0.1;
    map.attributionControl.setPrefix(false);
  }

  async load() {
    try {
      const outlines = await (await get(this.setup.outlines)).json();
      this.renderer = outlines.features.length > MOST_IN_SVG ? L.canvas() : L.svg();
      const layer = L.geoJSON(outlines, {
        style: { renderer: this.renderer, stroke: true, opacity: 0, fillOpacity: 0 },
        onEachFeature: ({ id, properties }, /** @type {L.Polygon} */ layer) => {
          const centre = L.latLng(properties.centre[1], properties.centre[0]);
          const plot = { ...properties, id, layer, centre, state: "", look: this.setup.looks.unknown };
          this.plots.set(plot.id, plot);
          layer.on("click", () => this.choose(plot));
        },
      });
      const plots = [...this.plots.values()];
      this.#side = Math.sqrt(10_000 * plots.map((plot) => plot.hectares).sort((a, b) => a - b)[plots.length >> 1]);
      this.fit(plots);
      // Every outline drawn wide, under the plots, leaves only the edge of each field showing.
      this.edges = this.#outline(plots, { color: "#4c6b55", weight: 6, opacity: 0 }).addTo(this.map);
      layer.addTo(this.map);
      this.map.on("moveend", () => this.#draw());
      return true;
    } catch {
      this.problem.hidden = false;
      return false;
    }
  }

  /** @param {Plot[]} plots */
  fit(plots, maxZoom = 18) {
    if (plots.length) this.map.fitBounds(boundsOf(plots), { padding: [14, 14], maxZoom, animate: false });
  }

  /** Colours the plots. Resolves to false if a later call overtook this one. */
  async show(layer = "", day = "") {
    const turn = ++this.#asked;
    const query = new URLSearchParams({ layer, day }).toString();
    const answer = await get(`${this.setup.states}?${query}`)
      .then((response) => response.json())
      .catch(() => null);
    if (turn !== this.#asked) return false;
    // After a failure, another day's colours must not stay under this day's date.
    this.problem.hidden = Boolean(answer);
    this.epidemics = (answer?.epidemics ?? []).filter(
      (/** @type {Epidemic} */ { plots }) => plotsOf(this, plots).length,
    );
    this.query = query;
    for (const plot of this.plots.values()) {
      const state = answer?.plots[plot.id] ?? "unknown";
      if (state === plot.state) continue;
      Object.assign(plot, { state, look: this.setup.looks[state] });
      plot.layer.setStyle(this.#style(plot.look));
      plot.layer.getElement()?.setAttribute("data-plot", plot.code);
      plot.layer.getElement()?.setAttribute("data-state", state);
      if (plot.look.loud) plot.layer.bringToFront();
    }
    this.#draw();
    return true;
  }

  /** Only the land, as a ground for other marks. */
  plain() {
    const look = { ...this.setup.looks.unknown, sign: "", dashes: "", stroke: "#b4bdb3" };
    for (const plot of this.plots.values()) {
      Object.assign(plot, { state: "plain", look });
      plot.layer.setStyle(this.#style(look));
    }
    this.#draw();
  }

  /** Draws a ring round these plots, in place of the last. @param {Plot[]} plots */
  ring(plots) {
    this.rings.clearLayers();
    if (!plots.length) return;
    this.rings.addLayer(this.#outline(plots, { color: "#fff", weight: 6 }));
    this.rings.addLayer(this.#outline(plots, { color: "#1c4f9c", weight: 3 }));
  }

  /** @param {Plot[]} plots @param {L.PolylineOptions} style */
  #outline(plots, style) {
    const rings = plots.flatMap(({ layer }) => {
      const parts = /** @type {L.LatLng[][][]} */ (layer.getLatLngs());
      return Array.isArray(parts[0][0]) ? parts : [/** @type {L.LatLng[][]} */ (layer.getLatLngs())];
    });
    return L.polygon(rings, {
      renderer: this.renderer,
      interactive: false,
      fill: false,
      ...style,
    });
  }

  #draw() {
    const { map } = this;
    const side = this.#side / map.distance(map.containerPointToLatLng([0, 0]), map.containerPointToLatLng([1, 0]));
    const distance = side < FAR ? "far" : side < NEAR ? "middle" : "near";
    if (distance !== this.distance) {
      this.distance = distance;
      this.edges?.setStyle({ opacity: distance === "far" ? 1 : 0 });
      for (const plot of this.plots.values()) plot.layer.setStyle(this.#style(plot.look));
    }
    map.getContainer().dataset.distance = distance;
    this.marks.clearLayers();
    for (const mark of marks(this)) this.marks.addLayer(mark);
  }

  /** @param {Look} look */
  #style(look) {
    const fillColor = look.stripes ? this.#stripes(look) : (this.distance === "far" && look.afar) || look.fill;
    if (this.distance === "far") {
      return { fillColor, fillOpacity: 1, color: look.stripes || fillColor, opacity: 1, weight: 3, dashArray: "" };
    }
    const weight = (look.loud ? 1.5 : 0.6) * (this.distance === "near" ? 1.6 : 1);
    return { fillColor, fillOpacity: 0.92, color: look.stroke, opacity: 1, weight, dashArray: look.dashes };
  }

  /** @type {Record<string, string>} */
  #patterns = {};

  /** SVG has the page's own patterns. A canvas takes one wherever it takes a colour. @param {Look} look */
  #stripes(look) {
    if (!(this.renderer instanceof L.Canvas)) return `url(#stripes-${look.key})`;
    if (!this.#patterns[look.key]) {
      const tile = Object.assign(document.createElement("canvas"), { width: 8, height: 8 });
      const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
      Object.assign(pen, { fillStyle: look.fill, strokeStyle: look.stripes, lineWidth: 2.5 });
      pen.fillRect(0, 0, 8, 8);
      pen.stroke(new Path2D("M-2 2L2-2M0 8L8 0M6 10l4-4"));
      Object.assign(this.#patterns, { [look.key]: pen.createPattern(tile, "repeat") });
    }
    return this.#patterns[look.key];
  }
}
