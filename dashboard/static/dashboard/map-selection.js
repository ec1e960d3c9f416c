// Plots that are picked on the map for a task, a treatment or a message.
import { plotsOf } from "./map-marks.js";

/** @import { Plot, PlotMap } from "./plot-map.js" */

export class Selection {
  /** @type {Set<Plot>} */
  plots = new Set();
  active = false;

  /** @param {PlotMap} view */
  constructor(view) {
    this.view = view;
    this.form = document.getElementById("selection");
  }

  /** @param {boolean} active */
  switch(active) {
    this.active = active;
    this.form.hidden = !active;
    document.getElementById("select").setAttribute("aria-pressed", String(active));
    this.plots.clear();
    this.add([]);
  }

  /** @param {Plot} plot */
  toggle(plot) {
    this.add(this.plots.delete(plot) ? [] : [plot]);
  }

  /** @param {Plot[]} more */
  add(more) {
    for (const plot of more) this.plots.add(plot);
    const plots = [...this.plots];
    const ids = plots.map((plot) => plot.id);
    const hectares = plots.reduce((sum, plot) => sum + plot.hectares, 0);
    const tooMany = ids.length > Number(this.form.dataset.most);
    this.view.ring(plots);
    const input = (/** @type {number} */ value) =>
      Object.assign(document.createElement("input"), { type: "hidden", name: "plot", value });
    document.getElementById("selected").replaceChildren(...ids.map(input));
    document.getElementById("selected-count").textContent = String(ids.length);
    document.getElementById("selected-area").textContent = hectares.toLocaleString(document.documentElement.lang, {
      maximumFractionDigits: 1,
    });
    document.getElementById("too-many").hidden = !tooMany;
    for (const button of this.form.querySelectorAll("[formaction]")) button.disabled = tooMany || !ids.length;
    history.replaceState({ ...history.state, selected: this.active ? ids : null }, "");
  }

  /** After Back or a reload. */
  restore() {
    /** @type {number[] | undefined} */
    const ids = history.state?.selected;
    if (!ids) return;
    this.switch(true);
    this.add(plotsOf(this.view, ids));
  }
}
