// Leaflet's own labels, in the page's language.
{
  const { zoomIn, zoomOut, close = "" } = document.currentScript?.dataset ?? {};
  L.Control.Zoom.mergeOptions({ zoomInTitle: zoomIn, zoomOutTitle: zoomOut });
  L.Map.addInitHook("on", "popupopen", (/** @type {L.PopupEvent} */ { popup }) => {
    popup.getElement()?.querySelector(".leaflet-popup-close-button")?.setAttribute("aria-label", close);
  });
}
