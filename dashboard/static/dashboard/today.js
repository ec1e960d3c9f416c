import { PlotMap } from "./plot-map.js";

window.addEventListener("map:init", async ({ detail: { map } }) => {
  map.scrollWheelZoom.disable();
  if (L.Browser.mobile) map.dragging.disable(); // a thumb must be able to scroll past it
  const plots = new PlotMap(map);
  if (await plots.load()) await plots.show();
});
