// Plots and nodes on a Leaflet map. Nothing here needs tiles.

// SVG is sharper, but only a canvas stays quick with thousands of plots.

/** @typedef {{ id: number, code: string, field: number, layer: L.Polygon, centre: L.LatLng, state: string }} Plot */

const MOST_IN_SVG = 800;
const MOST_LABELS = 250;
// A plot narrower than this many pixels can be missed, so trouble on it gets a dot.
const TINY = 14;
const LOUD = ["outbreak", "suspected"];
const NODE_TROUBLE = ["silent", "unusable"];

/** @param {string} tag @param {string} className @param {string} text */
export function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** @param {string} address @param {number} id */
const withId = (address, id) => address.replace(/0(\/?)$/, `${id}$1`);

/** @param {string} address */
async function get(address) {
  const response = await fetch(address);
  // A redirect leads to the login page.
  if (!response.ok || response.redirected) throw new Error(`${address}: ${response.status}`);
  return response;
}

export class PlotMap {
  /** @type {Map<number, Plot>} */
  plots = new Map();
  /** @type {Record<number, string>} */
  states = {};
  query = "";
  #asked = 0;

  /** @param {L.Map} map */
  constructor(map) {
    this.map = map;
    this.setup = JSON.parse(document.getElementById("map-setup").textContent);
    this.problem = document.getElementById("map-problem");
    this.marks = L.layerGroup().addTo(map);
    this.nodes = L.layerGroup();
    map.options.zoomSnap = 0.25;
    map.on("moveend", () => this.#mark());
  }

  async load() {
    try {
      const plots = await (await get(this.setup.outlines)).json();
      this.renderer = plots.features.length > MOST_IN_SVG ? L.canvas() : L.svg();
      this.layer = L.geoJSON(plots, {
        style: { ...this.#style("unwatched"), renderer: this.renderer },
        onEachFeature: (feature, /** @type {L.Polygon} */ layer) => {
          const [id, { code, field, centre }] = [Number(feature.id), feature.properties];
          this.plots.set(id, { id, code, field, layer, centre: L.latLng(centre[1], centre[0]), state: "" });
          layer.on("click", (event) => this.open(id, event.latlng));
        },
      });
      this.fit([...this.plots.values()]);
      this.layer.addTo(this.map);
      return true;
    } catch {
      this.problem.hidden = false;
      return false;
    }
  }

  /** @param {Plot[]} plots */
  fit(plots) {
    const bounds = L.latLngBounds(plots.flatMap(({ layer }) => corners(layer.getBounds())));
    if (bounds.isValid()) this.map.fitBounds(bounds, { padding: [24, 24], maxZoom: 18, animate: false });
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
    this.states = answer?.plots ?? {};
    this.query = query;
    for (const plot of this.plots.values()) {
      const state = this.states[plot.id] ?? "unwatched";
      if (state === plot.state) continue;
      plot.state = state;
      plot.layer.setStyle(this.#style(state));
      plot.layer.getElement()?.setAttribute("data-plot", plot.code);
      plot.layer.getElement()?.setAttribute("data-state", state);
      if (LOUD.includes(state)) plot.layer.bringToFront();
    }
    this.#mark();
    return true;
  }

  /** @param {number} id @param {L.LatLng | undefined} at */
  async open(id, at = this.plots.get(id)?.centre) {
    if (!at) return;
    try {
      const card = await (await get(`${withId(this.setup.popup, id)}?${this.query}`)).text();
      this.map.openPopup(card, at, { minWidth: 210, maxWidth: 250, autoPanPaddingTopLeft: [52, 8] });
    } catch {
      this.problem.hidden = false;
    }
  }

  async loadNodes() {
    try {
      const { nodes } = await (await get(this.setup.nodes)).json();
      const clusters = L.markerClusterGroup({
        // The more nodes there are, the wider each cluster reaches, or they would bury the plots.
        maxClusterRadius: Math.min(130, 16 + 4 * Math.sqrt(nodes.length)),
        showCoverageOnHover: false,
        iconCreateFunction: clusterIcon,
      });
      this.nodes.addLayer(clusters.addLayers(nodes.map(this.#node, this)));
    } catch {
      this.problem.hidden = false;
    }
  }

  /** @param {{ id: number, name: string, state: string, latitude: number, longitude: number }} node */
  #node({ id, name, state, latitude, longitude }) {
    const trouble = NODE_TROUBLE.includes(state);
    const kind = trouble ? "node-trouble" : state === "working" ? "" : "node-idle";
    const title = `${name}: ${this.setup.nodeStates[state]}`;
    const link = Object.assign(element("a", "", title), { href: withId(this.setup.node, id) });
    const icon = nodeIcon(`node-single ${kind}`, "", 20);
    return Object.assign(L.marker([latitude, longitude], { icon, title }), { trouble }).bindPopup(link, {
      offset: [0, -14],
    });
  }

  /** @param {string} state */
  #style(state) {
    const { fill, stroke, dashes } = this.setup.looks[state];
    const weight = state === "outbreak" ? 2.5 : 1.25;
    return { fillColor: fill, color: stroke, dashArray: dashes, weight, fillOpacity: dashes ? 0.65 : 0.85 };
  }

  /** Writes each plot's sign and code where they fit, and dots the trouble that is too small to see. */
  #mark() {
    this.marks.clearLayers();
    const view = this.map.getBounds();
    const visible = [...this.plots.values()].filter((plot) => plot.state && view.contains(plot.centre));
    for (const plot of visible) {
      const [a, b] = corners(plot.layer.getBounds()).map((corner) => this.map.project(corner));
      const width = Math.min(Math.abs(a.x - b.x), 2.5 * Math.abs(a.y - b.y));
      const { sign, fill } = this.setup.looks[plot.state];
      if (width < TINY && LOUD.includes(plot.state)) {
        const radius = plot.state === "outbreak" ? 6 : 3.5;
        L.circleMarker(plot.centre, {
          renderer: this.renderer,
          radius,
          fillColor: fill,
          fillOpacity: 1,
          color: "#fff",
          weight: 1,
        })
          .on("click", () => this.open(plot.id))
          .addTo(this.marks);
      } else if (width >= TINY && (visible.length <= MOST_LABELS || plot.state === "outbreak")) {
        const text = width > 8 * (plot.code.length + 2) ? `${sign} ${plot.code}` : sign;
        const html = element("span", "", text.trim());
        const icon = L.divIcon({ html, className: `plot-label plot-label-${plot.state}`, iconSize: [0, 0] });
        L.marker(plot.centre, { icon, interactive: false, keyboard: false, zIndexOffset: -1000 }).addTo(this.marks);
      }
    }
  }
}

/** @param {L.LatLngBounds} bounds */
const corners = (bounds) => [bounds.getSouthWest(), bounds.getNorthEast()];

// It stands above the plot's centre, clear of the label.
/** @param {string} className @param {string} text @param {number} size */
function nodeIcon(className, text, size) {
  const html = element("span", "", text);
  return L.divIcon({
    html,
    className: `node-icon ${className}`,
    iconSize: [size, size],
    iconAnchor: [size / 2, size + 7],
  });
}

/** @param {import("leaflet").MarkerCluster} cluster */
function clusterIcon(cluster) {
  const trouble = cluster.getAllChildMarkers().some((marker) => "trouble" in marker && marker.trouble);
  return nodeIcon(`node-cluster${trouble ? " node-trouble" : ""}`, String(cluster.getChildCount()), 26);
}
