import { element } from "./map-marks.js";
import { get, withId } from "./plot-map.js";

const TROUBLE = ["silent", "faulty", "unusable"];

/** @param {{ nodes: string, node: string, clusters: string, nodeStates: Record<string, string> }} setup */
export async function cameras(setup) {
  const library = import(setup.clusters);
  /** @type {{ nodes: { id: number, name: string, state: string, latitude: number, longitude: number }[] }} */
  const { nodes } = await (await get(setup.nodes)).json();
  const markers = nodes.map(({ id, name, state, latitude, longitude }) => {
    const trouble = TROUBLE.includes(state);
    const kind = trouble ? "node-trouble" : state === "working" ? "" : "node-idle";
    const title = `${name}: ${setup.nodeStates[state]}`;
    const link = Object.assign(element("a", "", title), { href: withId(setup.node, id) });
    const marker = L.marker([latitude, longitude], { icon: icon(`node-single ${kind}`, ""), title });
    return Object.assign(marker, { trouble }).bindPopup(link, { offset: [0, -14] });
  });
  await library;
  return L.markerClusterGroup({
    // The more nodes there are, the wider each cluster reaches, or they would bury the plots.
    maxClusterRadius: Math.min(130, 24 + 4 * Math.sqrt(nodes.length)),
    showCoverageOnHover: false,
    iconCreateFunction(cluster) {
      const trouble = cluster.getAllChildMarkers().some((marker) => "trouble" in marker && marker.trouble);
      return icon(`node-cluster${trouble ? " node-trouble" : ""}`, String(cluster.getChildCount()));
    },
  }).addLayers(markers);
}

/** It stands above the plot's centre, clear of the label. @param {string} className @param {string} text */
function icon(className, text) {
  const html = element("span", "", text);
  return L.divIcon({ html, className: `node-icon ${className}`, iconSize: [24, 24], iconAnchor: [12, 31] });
}
