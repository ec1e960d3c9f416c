// Drawing one outline, and editing it with Leaflet.draw's handles.
import { showSavedPlots } from "./saved-plots.js";

const STYLE = { color: "#0b57d0", weight: 3, opacity: 1 };
const CORNER = L.divIcon({ className: "leaflet-div-icon leaflet-editing-icon", iconSize: [20, 20] });
const PLOT_ZOOM = 17;
const VIEW_KEY = `draw-view:${location.pathname}`;

// The handles answer only to dragging, so they should not be stops for the Tab key.
L.Marker.mergeOptions({ keyboard: false });

/** @param {string} id */
const byId = (id) => document.getElementById(id);
const words = byId("drawing").dataset;
const outlineInput = byId("id_outline");

/** @param {string} state */
function show(state) {
  for (const button of document.querySelectorAll("[data-when]")) button.hidden = button.dataset.when !== state;
  byId("hint").textContent = words[state];
  byId("drawing").dataset.state = state;
}

// Leaflet.draw's own pen takes one tap on a phone for two, and so adds or drops corners.
/** @param {L.Map} map @param {(corners: L.LatLng[]) => void} onClosed */
function makePen(map, onClosed) {
  const line = L.polyline([], { ...STYLE, interactive: false }).addTo(map);
  /** @type {L.Marker[]} */
  const markers = [];

  /** @param {L.LeafletMouseEvent} event */
  function addCorner({ latlng }) {
    if (line.newLatLngIntersects(latlng)) {
      byId("hint").textContent = words.crossing;
      return;
    }
    line.addLatLng(latlng);
    markers.push(L.marker(latlng, { icon: CORNER }).addTo(map));
    if (markers.length === 1) markers[0].on("click", close);
    show("drawing");
  }

  function undo() {
    markers.pop()?.remove();
    line.setLatLngs(markers.map((marker) => marker.getLatLng()));
  }

  function begin() {
    map.on("click", addCorner).doubleClickZoom.disable();
    show("drawing");
  }

  function close() {
    if (markers.length < 3) return;
    const corners = markers.map((marker) => marker.getLatLng());
    while (markers.length) undo();
    map.off("click", addCorner).doubleClickZoom.enable();
    onClosed(corners);
  }

  return { begin, undo, close };
}

/** @param {L.Map} map */
function enableDrawing(map) {
  // One polygon for each part, because Leaflet.draw cannot edit a multi-polygon.
  const parts = L.featureGroup().addTo(map);
  const pen = makePen(map, add);

  /** @param {L.LatLng[] | L.LatLng[][]} rings */
  function add(rings) {
    L.polygon(rings, STYLE).addTo(parts).editing.enable();
    show("editing");
  }

  byId("draw").addEventListener("click", pen.begin);
  byId("undo").addEventListener("click", pen.undo);
  byId("finish").addEventListener("click", pen.close);
  byId("redraw").addEventListener("click", () => {
    parts.clearLayers();
    pen.begin();
  });
  byId("plot").addEventListener("submit", () => {
    pen.close();
    const coordinates = /** @type {L.Polygon[]} */ (parts.getLayers()).map(
      (part) => part.toGeoJSON(7).geometry.coordinates,
    );
    outlineInput.value = JSON.stringify(coordinates.length ? { type: "MultiPolygon", coordinates } : null);
    sessionStorage.setItem(VIEW_KEY, JSON.stringify([map.getCenter(), map.getZoom()]));
  });

  show("idle");
  const outline = JSON.parse(outlineInput.value || "null");
  const polygons = outline?.type === "Polygon" ? [outline.coordinates] : (outline?.coordinates ?? []);
  for (const rings of polygons) add(L.GeoJSON.coordsToLatLngs(rings, 1));
  return parts;
}

/** @param {L.Map} map */
function enableFinding(map) {
  byId("go-to").addEventListener("submit", (event) => {
    event.preventDefault();
    const numbers = byId("go-to").elements.position.value.match(/-?\d+([.,]\d+(?!\d*\.))?/g) ?? [];
    const [lat, lon] = numbers.map((number) => Number(number.replace(",", ".")));
    if (numbers.length === 2 && Math.abs(lat) <= 85 && Math.abs(lon) <= 180) {
      map.setView([lat, lon], PLOT_ZOOM, { animate: false });
    } else {
      byId("hint").textContent = words.badPosition;
    }
  });
  byId("locate").addEventListener("click", () =>
    map.locate({ setView: true, maxZoom: PLOT_ZOOM, enableHighAccuracy: true }),
  );
  map.on("locationerror", () => (byId("hint").textContent = words.noLocation));
}

window.addEventListener("map:init", async ({ detail: { map } }) => {
  const parts = enableDrawing(map);
  enableFinding(map);

  let isPlaced = false;
  map.once("movestart viewreset", () => (isPlaced = true));
  /** @param {L.FeatureGroup} layer */
  const fit = (layer) =>
    map.fitBounds(layer.getBounds(), { maxZoom: PLOT_ZOOM + 1, padding: [30, 30], animate: false });
  const lastView = JSON.parse(sessionStorage.getItem(VIEW_KEY) ?? "null");
  if (parts.getLayers().length) fit(parts);
  else if (lastView) map.setView(lastView[0], lastView[1], { animate: false });

  const saved = await showSavedPlots(map, words.plotsUrl, words.code);
  if (!isPlaced && saved.getLayers().length) fit(saved);
});
