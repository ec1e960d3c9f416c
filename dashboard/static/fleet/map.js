// Nodes by state. A cluster takes the colour of its worst node, so that trouble shows at any zoom.
import { PlotMap } from "../dashboard/plot-map.js";

const WORST_FIRST = ["silent", "faulty", "unusable", "working"];
/** @type {Record<string, string>} */
const SIGNS = { silent: "✕", faulty: "!", unusable: "!", working: "✓" };

/** @param {string} state @param {string} html @param {number} size */
function icon(state, html, size) {
  return L.divIcon({ className: `fleet-mark ${state}`, html, iconSize: [size, size] });
}

window.addEventListener("map:init", async ({ detail: { map } }) => {
  /** @type {{ labels: Record<string, string>, nodes: [number, string, string, string, number, number][] }} */
  const { labels, nodes } = JSON.parse(document.getElementById("markers").textContent);
  const base = document.getElementById("fleet-map").dataset.url;
  /** @type {Map<L.Marker, string>} */
  const stateOf = new Map();
  const clusters = L.markerClusterGroup({
    showCoverageOnHover: false,
    maxClusterRadius: 45,
    iconCreateFunction(cluster) {
      const states = new Set(cluster.getAllChildMarkers().map((marker) => stateOf.get(marker)));
      return icon(WORST_FIRST.find((state) => states.has(state)) ?? "", String(cluster.getChildCount()), 34);
    },
  });
  clusters.addLayers(
    nodes.map(([id, name, trouble, state, latitude, longitude]) => {
      const title = `${name}: ${labels[trouble]}`;
      const link = Object.assign(document.createElement("a"), { href: `${base}${id}/`, textContent: title });
      const marker = L.marker([latitude, longitude], { title, icon: icon(state, SIGNS[state] ?? "–", 26) });
      stateOf.set(marker, state);
      return marker.bindPopup(link);
    }),
  );
  map.scrollWheelZoom.disable();
  const land = new PlotMap(
    map,
    (plot) => location.assign(`${land.setup.page}?plot=${plot.id}`),
    () => {},
  );
  if (await land.load()) land.plain();
  map.fitBounds(clusters.getBounds(), { padding: [55, 55], maxZoom: 17, animate: false });
  map.addLayer(clusters);
});
