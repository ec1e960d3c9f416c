import { showSavedPlots } from "./saved-plots.js";

window.addEventListener("map:init", ({ detail: { map } }) => {
  const plots = L.geoJSON(JSON.parse(document.getElementById("shapes").textContent), {
    style: { renderer: L.canvas(), color: "#0b57d0", weight: 2 },
  });
  // Leaflet would read a plain string as HTML.
  plots.bindTooltip(
    (/** @type {any} */ { feature }) =>
      Object.assign(document.createElement("span"), { textContent: feature.properties.name }),
    { sticky: true },
  );
  if (plots.getLayers().length) map.fitBounds(plots.getBounds(), { maxZoom: 18, padding: [20, 20], animate: false });
  plots.addTo(map);
  showSavedPlots(map, document.getElementById("preview").dataset.plotsUrl);
});
