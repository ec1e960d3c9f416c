// The cooperative's saved plots as a backdrop, which also gives bearings when map tiles cannot load.
/** @param {L.Map} map @param {string} url @param {string} [exceptCode] */
export async function showSavedPlots(map, url, exceptCode) {
  const response = await fetch(url).catch(() => null);
  const plots = response?.ok && !response.redirected ? await response.json() : [];
  const pane = map.createPane("saved");
  pane.style.zIndex = "350"; // under the shapes being worked on
  return L.geoJSON(plots, {
    filter: (plot) => plot.properties.name !== exceptCode,
    interactive: false,
    style: {
      renderer: L.canvas({ pane: "saved" }),
      color: "#4d545b",
      weight: 1.5,
      dashArray: "4 3",
      fillOpacity: 0.08,
    },
  }).addTo(map);
}
