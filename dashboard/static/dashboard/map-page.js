import { cameras } from "./map-cameras.js";
import { element, plotsOf } from "./map-marks.js";
import { Selection } from "./map-selection.js";
import { get, PlotMap, withId } from "./plot-map.js";

/** @import { Epidemic, Plot } from "./plot-map.js" */

const FRAME_MILLISECONDS = 350;
const MOST_LISTED = 12;
const MOST_EPIDEMICS = 6;

/** @param {string} id */
const byId = (id) => document.getElementById(id);
/** @param {string} text */
const plain = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\p{M}\s]/gu, "")
    .replaceAll("đ", "d");

window.addEventListener("map:init", ({ detail: { map } }) => {
  const widgets = /** @type {HTMLTemplateElement} */ (/** @type {Element} */ (byId("widgets")));
  start(map).finally(() => document.head.append(document.importNode(widgets.content, true)));
});

/** @param {L.Map} map */
async function start(map) {
  const view = new PlotMap(map, choose, chooseEpidemic);
  if (!(await view.load())) return;
  const selection = new Selection(view);
  const days = JSON.parse(byId("map-days").textContent);
  const [layer, slider, search, field, play, panel] = ["layer", "day", "search", "field", "play", "chosen"].map(byId);
  const inField = () => [...view.plots.values()].filter((plot) => !field.value || plot.field === +field.value);
  const nodes = L.layerGroup();
  /** @type {Plot | null} */
  let chosen = null;

  async function redraw() {
    const [day, label] = days[slider.value];
    const isToday = slider.value === slider.max;
    slider.setAttribute("aria-valuetext", label);
    if (!(await view.show(layer.value, day))) return;
    byId("day-label").textContent = label;
    byId("day-label").classList.toggle("past", !isToday);
    const weather = layer.value.startsWith("weather-");
    byId("legend-seen").hidden = weather;
    byId("legend-weather").hidden = !weather;
    // Cameras are known only as they are now.
    if (isToday && byId("show-nodes").checked) showCameras();
    else nodes.remove();
    list();
    if (chosen) open(chosen);
  }

  let camerasAsked = false;
  async function showCameras() {
    nodes.addTo(map);
    if (camerasAsked) return;
    camerasAsked = true;
    try {
      nodes.addLayer(await cameras(view.setup));
    } catch {
      camerasAsked = false;
      view.problem.hidden = false;
    }
  }

  function list() {
    const plots = inField();
    for (const row of document.querySelectorAll("[data-look]")) {
      const count = plots.filter((plot) => plot.look.key === row.dataset.look).length;
      row.querySelector("b").textContent = String(count);
      row.hidden = !count;
    }
    const wanted = plain(search.value);
    const found = wanted ? plots.filter((plot) => plain(plot.code).includes(wanted)) : [];
    found.sort((a, b) => a.code.length - b.code.length);
    byId("found").replaceChildren(...found.slice(0, MOST_LISTED).map(plotButton));
    byId("none-found").hidden = !wanted || found.length > 0;
    byId("epidemics").replaceChildren(...view.epidemics.slice(0, MOST_EPIDEMICS).map(epidemicButton));
  }

  /** @param {string} tone @param {string} text @param {() => void} act */
  function button(tone, text, act) {
    return Object.assign(element("button", `state state-${tone}`, text), { type: "button", onclick: act });
  }

  /** @param {Plot} plot */
  function plotButton(plot) {
    const made = button(plot.look.tone, plot.code, () => focus(plot));
    return Object.assign(made, { title: plot.look.label, ariaLabel: `${plot.code}: ${plot.look.label}` });
  }

  /** @param {Epidemic} epidemic */
  function epidemicButton(epidemic) {
    const text = `${epidemic.title} · ${epidemic.plots.length}`;
    return button(view.setup.looks[epidemic.state].tone, text, () => chooseEpidemic(epidemic));
  }

  /** @param {Plot} plot */
  function choose(plot) {
    if (selection.active) selection.toggle(plot);
    else open(plot);
  }

  /** @param {Epidemic} epidemic */
  function chooseEpidemic(epidemic) {
    const plots = plotsOf(view, epidemic.plots);
    view.fit(plots, 17.5);
    if (selection.active) selection.add(plots);
    else open(plots[0]);
  }

  /** @param {Plot} plot */
  function focus(plot) {
    map.getContainer().scrollIntoView({ block: "nearest" });
    view.fit([plot], 17.5);
    choose(plot);
  }

  /** Fills the side panel, or with null closes it. @param {Plot | null} plot */
  async function open(plot) {
    chosen = plot;
    view.ring(plot ? [plot] : []);
    history.replaceState(history.state, "", plot ? `?plot=${plot.id}` : location.pathname);
    try {
      const card = plot ? await (await get(`${withId(view.setup.panel, plot.id)}?${view.query}`)).text() : "";
      if (chosen !== plot) return;
      byId("chosen-plot").innerHTML = card;
      panel.hidden = !plot;
      // On a phone the panel lies over the foot of the map.
      const [sheet, frame] = [panel, map.getContainer()].map((part) => part.getBoundingClientRect());
      const covered = sheet.left < frame.right ? Math.max(0, frame.bottom - sheet.top) : 0;
      if (plot) map.panInside(plot.centre, { paddingBottomRight: [20, covered + 40], paddingTopLeft: [20, 30] });
    } catch {
      view.problem.hidden = false;
    }
  }

  /** @type {symbol | null} */
  let playing = null;
  function stop() {
    playing = null;
    play.textContent = play.dataset.play;
  }
  play.addEventListener("click", async () => {
    if (playing) return stop();
    const run = Symbol();
    playing = run;
    play.textContent = play.dataset.pause;
    if (slider.value === slider.max) slider.value = "0";
    while (playing === run) {
      await Promise.all([redraw(), new Promise((resolve) => setTimeout(resolve, FRAME_MILLISECONDS))]);
      if (playing !== run) return;
      if (slider.value === slider.max) stop();
      else slider.stepUp();
    }
  });

  let dragging = 0;
  slider.addEventListener("input", () => {
    stop();
    byId("day-label").textContent = days[slider.value][1];
    clearTimeout(dragging);
    dragging = setTimeout(redraw, 80);
  });
  layer.addEventListener("change", redraw);
  byId("show-nodes").addEventListener("change", redraw);
  search.addEventListener("input", list);
  search.addEventListener("keydown", ({ key }) => key === "Enter" && byId("found").querySelector("button")?.click());
  field.addEventListener("change", () => {
    view.fit(inField());
    list();
  });
  byId("close-plot").addEventListener("click", () => open(null));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && chosen && open(null));
  byId("select")?.addEventListener("click", () => {
    const first = chosen ? [chosen] : [];
    open(null);
    selection.switch(!selection.active);
    selection.add(first);
  });
  byId("select-done")?.addEventListener("click", () => selection.switch(false));
  byId("select-in-view")?.addEventListener("click", () => {
    const seen = map.getBounds();
    const look = byId("select-look").value;
    selection.add(inField().filter((plot) => seen.contains(plot.centre) && (!look || plot.look.key === look)));
  });

  await redraw();
  const asked = view.plots.get(Number(new URLSearchParams(location.search).get("plot")));
  if (asked) focus(asked);
  else selection.restore();
}
