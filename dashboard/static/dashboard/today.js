import { PlotMap } from "./plot-map.js";

window.addEventListener("map:init", async ({ detail: { map } }) => {
  map.scrollWheelZoom.disable();
  map.zoomControl.remove();
  if (L.Browser.mobile) map.dragging.disable(); // a thumb must be able to scroll past it
  const view = new PlotMap(
    map,
    (plot) => location.assign(`${view.setup.page}?plot=${plot.id}`),
    (epidemic) => location.assign(epidemic.url),
  );
  if (await view.load()) await view.show();
});
