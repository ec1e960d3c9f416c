import { element, PlotMap } from "./plot-map.js";

/** @import { Plot } from "./plot-map.js" */

const FRAME_MILLISECONDS = 350;
const MOST_LISTED = 12;
const WORTH_LISTING = ["outbreak", "suspected", "other", "high"];

/** @param {string} id */
const byId = (id) => document.getElementById(id);
/** @param {string} text */
const plain = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\p{M}\s]/gu, "")
    .replaceAll("đ", "d");

window.addEventListener("map:init", async ({ detail: { map } }) => {
  const view = new PlotMap(map);
  if (!(await view.load())) return;
  const days = JSON.parse(byId("map-days").textContent);
  const [layer, slider, search, field, play] = ["layer", "day", "search", "field", "play"].map(byId);
  const inField = () => [...view.plots.values()].filter((plot) => !field.value || plot.field === +field.value);

  async function redraw() {
    const [day, label] = days[slider.value];
    const isToday = slider.value === slider.max;
    slider.setAttribute("aria-valuetext", label);
    if (!(await view.show(layer.value, day))) return;
    map.closePopup();
    byId("day-label").textContent = label;
    byId("day-label").classList.toggle("past", !isToday);
    const weather = layer.value.startsWith("weather-");
    byId("legend-seen").hidden = weather;
    byId("legend-weather").hidden = !weather;
    // Nodes are known only as they are now.
    if (isToday && byId("show-nodes").checked) view.nodes.addTo(map);
    else view.nodes.remove();
    list();
  }

  function list() {
    const plots = inField();
    for (const count of document.querySelectorAll("[data-count]")) {
      count.textContent = String(plots.filter((plot) => plot.state === count.dataset.count).length);
    }
    const wanted = plain(search.value);
    /** @param {Plot} plot */
    const rank = (plot) => (wanted ? plot.code.length : WORTH_LISTING.indexOf(plot.state));
    const found = plots
      .filter((plot) => (wanted ? plain(plot.code).includes(wanted) : WORTH_LISTING.includes(plot.state)))
      .sort((a, b) => rank(a) - rank(b));
    byId("found").replaceChildren(...found.slice(0, MOST_LISTED).map(button));
    byId("none-found").hidden = !wanted || found.length > 0;
  }

  /** @param {Plot} plot */
  function button(plot) {
    const { sign, label } = view.setup.looks[plot.state];
    const made = element("button", `plot-chip plot-chip-${plot.state}`, `${sign} ${plot.code}`.trim());
    Object.assign(made, { type: "button", title: label, ariaLabel: `${plot.code}: ${label}` });
    made.addEventListener("click", () => focus(plot));
    return made;
  }

  /** @param {Plot} plot */
  function focus(plot) {
    map.getContainer().scrollIntoView({ block: "nearest" });
    view.fit([plot]);
    view.open(plot.id);
  }

  /** @type {symbol | null} */
  let playing = null;
  function stop() {
    playing = null;
    play.textContent = play.dataset.play;
  }
  play.addEventListener("click", async () => {
    if (playing) return stop();
    const run = (playing = Symbol());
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

  await redraw();
  view.loadNodes();
  const asked = view.plots.get(Number(new URLSearchParams(location.search).get("plot")));
  if (asked) focus(asked);
});
