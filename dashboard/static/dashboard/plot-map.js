// Plots on a Leaflet map. Nothing here needs tiles.
import { boundsOf, marks, plotsOf } from "./map-marks.js";
import { ringsOf, roughPlots, Tiles } from "./map-tiles.js";

/**
 * @typedef {{ key: string, label: string, tone: string, fill: string, stroke: string, sign: string, ink: string,
 *   stripes: string, dashes: string, afar: string, loud: boolean }} Look
 * @typedef {{ id: number, code: string, field: number, hectares: number, centre: L.LatLng, bounds: L.LatLngBounds,
 *   state: string, look: Look, rings?: L.LatLng[][], layer?: L.Polygon,
 *   block?: import("./map-tiles.js").Block, projected?: L.Point[][], asked?: boolean }} Plot
 * @typedef {"far" | "middle" | "near"} Distance
 * @typedef {{ id: number, geometry: { type: string, coordinates: number[][][] | number[][][][] },
 *   properties: { code: string, field: number, hectares: number, centre: number[] } }} Outline
 * @typedef {{ title: string, plots: number[], state: string, url: string }} Epidemic
 */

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

/** @param {Outline} outline */
function shapeOf({ geometry: { type, coordinates } }) {
  const corners = /** @type {number[][][]} */ (type === "MultiPolygon" ? coordinates.flat() : coordinates);
  const rings = corners.map((ring) => ring.map(([lng, lat]) => L.latLng(lat, lng)));
  return { rings, bounds: L.latLngBounds(rings.flat()) };
}

export class PlotMap {
  /** @type {Map<number, Plot>} */
  plots = new Map();
  /** @type {Epidemic[]} */
  epidemics = [];
  /** @type {Distance} */
  distance = "near";
  /** Where there are too many plots for SVG. @type {Tiles | undefined} */
  tiles;
  query = "";
  #asked = 0;
  #side = 1;
  /** @type {Plot[]} */
  #ringed = [];

  /** @param {L.Map} map @param {(plot: Plot) => void} choose @param {(epidemic: Epidemic) => void} chooseEpidemic */
  constructor(map, choose, chooseEpidemic) {
    this.map = map;
    this.choose = choose;
    this.chooseEpidemic = chooseEpidemic;
    this.setup = JSON.parse(document.getElementById("map-setup").textContent);
    this.problem = document.getElementById("map-problem");
    this.renderer = L.svg();
    this.marks = L.layerGroup().addTo(map);
    this.rings = L.layerGroup().addTo(map);
    map.options.zoomSnap = 0.1;
    map.attributionControl.setPrefix(false);
  }

  async load() {
    try {
      const { rough, features } = await (await get(this.setup.outlines)).json();
      /** @type {Plot[]} */
      const plots = rough
        ? [...roughPlots(rough, this.setup.looks.unknown)]
        : features.map((/** @type {Outline} */ one) => this.#inSvg(one));
      for (const plot of plots) this.plots.set(plot.id, plot);
      this.#side = Math.sqrt(10_000 * Float64Array.from(plots, (plot) => plot.hectares).sort()[plots.length >> 1]);
      this.fit(plots);
      if (rough) {
        this.tiles = new Tiles(this);
        this.map.on("click", ({ latlng }) => {
          const plot = this.tiles?.plotAt(latlng);
          if (plot) this.choose(plot);
        });
      } else {
        // Every outline drawn wide, under the plots, leaves only the edge of each field showing.
        this.edges = this.#outline(plots, { color: "#4c6b55", weight: 6, opacity: 0 }).addTo(this.map);
        for (const { layer } of plots) layer?.addTo(this.map);
      }
      this.map.on("moveend", () => this.#draw());
      return true;
    } catch {
      this.problem.hidden = false;
      return false;
    }
  }

  /** @param {Outline} outline @returns {Plot} */
  #inSvg(outline) {
    const [{ centre, ...names }, shape] = [outline.properties, shapeOf(outline)];
    const layer = L.polygon(shape.rings, { renderer: this.renderer, opacity: 0, fillOpacity: 0 });
    const plot = {
      ...names,
      ...shape,
      id: outline.id,
      layer,
      centre: L.latLng(centre[1], centre[0]),
      state: "",
      look: this.setup.looks.unknown,
    };
    layer.on("click", () => this.choose(plot));
    return plot;
  }

  /** Gives the rough plots in and near the view their own outlines. */
  async #sharpen() {
    const lacking = (/** @type {L.LatLngBounds} */ seen) =>
      [...this.plots.values()].filter((plot) => !plot.asked && seen.intersects(plot.bounds));
    if (!lacking(this.map.getBounds()).length) return;
    const plots = lacking(this.map.getBounds().pad(0.25));
    const box = L.latLngBounds(plots.map(({ centre }) => centre));
    const slack = 1e-5; // to which their centres were rounded
    const within = `west=${box.getWest() - slack}&east=${box.getEast() + slack}&south=${box.getSouth() - slack}&north=${box.getNorth() + slack}`;
    for (const plot of plots) plot.asked = true;
    try {
      for (const outline of (await (await get(`${this.setup.outlines}?${within}`)).json()).features) {
        Object.assign(this.plots.get(outline.id) ?? {}, shapeOf(outline), { asked: true });
      }
    } catch {
      for (const plot of plots) plot.asked = false;
      this.problem.hidden = false;
      return;
    }
    this.tiles?.repaint(plots);
    this.ring(this.#ringed);
    this.#draw();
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
    const states = new Map();
    for (const [state, steps] of Object.entries(answer?.plots ?? {})) {
      let id = 0;
      for (const step of steps) {
        id += step;
        states.set(id, state);
      }
    }
    for (const plot of this.plots.values()) {
      const state = states.get(plot.id) ?? "unknown";
      if (state === plot.state) continue;
      Object.assign(plot, { state, look: this.setup.looks[state] });
      if (!plot.layer) continue;
      plot.layer.setStyle(this.style(plot.look));
      plot.layer.getElement()?.setAttribute("data-plot", plot.code);
      plot.layer.getElement()?.setAttribute("data-state", state);
      if (plot.look.loud) plot.layer.bringToFront();
    }
    this.tiles?.repaint();
    this.map.getContainer().toggleAttribute("data-coloured", Boolean(answer));
    this.#draw();
    return true;
  }

  /** Only the land, as a ground for other marks. */
  plain() {
    const look = { ...this.setup.looks.unknown, sign: "", dashes: "", stroke: "#b4bdb3" };
    for (const plot of this.plots.values()) {
      Object.assign(plot, { state: "plain", look });
      plot.layer?.setStyle(this.style(look));
    }
    this.tiles?.repaint();
    this.#draw();
  }

  /** Draws a ring round these plots, in place of the last. @param {Plot[]} plots */
  ring(plots) {
    this.#ringed = plots;
    this.rings.clearLayers();
    if (!plots.length) return;
    this.rings.addLayer(this.#outline(plots, { color: "#fff", weight: 6 }));
    this.rings.addLayer(this.#outline(plots, { color: "#1c4f9c", weight: 3 }));
  }

  /** @param {Plot[]} plots @param {L.PolylineOptions} style */
  #outline(plots, style) {
    return L.polygon(plots.flatMap(ringsOf), { renderer: this.renderer, interactive: false, fill: false, ...style });
  }

  /** @param {number} zoom @returns {Distance} */
  distanceAt(zoom) {
    const { map } = this;
    const middle = map.project(map.getCenter(), zoom);
    const side = this.#side / map.distance(map.getCenter(), map.unproject(middle.add([1, 0]), zoom));
    return side < FAR ? "far" : side < NEAR ? "middle" : "near";
  }

  #draw() {
    const { map } = this;
    // Tiles are painted at whole zooms.
    const distance = this.distanceAt(this.tiles ? Math.round(map.getZoom()) : map.getZoom());
    if (distance !== this.distance) {
      this.distance = distance;
      this.edges?.setStyle({ opacity: distance === "far" ? 1 : 0 });
      for (const plot of this.plots.values()) plot.layer?.setStyle(this.style(plot.look));
    }
    if (this.tiles && distance !== "far") this.#sharpen();
    map.getContainer().dataset.distance = distance;
    this.marks.clearLayers();
    for (const mark of marks(this)) this.marks.addLayer(mark);
  }

  /** Stripes are a pattern that the page holds. @param {Look} look */
  style(look, distance = this.distance) {
    const fillColor = look.stripes ? `url(#stripes-${look.key})` : (distance === "far" && look.afar) || look.fill;
    if (distance === "far") {
      return { fillColor, fillOpacity: 1, color: look.stripes || fillColor, opacity: 1, weight: 3, dashArray: "" };
    }
    const weight = (look.loud ? 1.5 : 0.6) * (distance === "near" ? 1.6 : 1);
    return { fillColor, fillOpacity: 0.92, color: look.stroke, opacity: 1, weight, dashArray: look.dashes };
  }
}
