// Boxes over a photo, which mouse, finger or keyboard can draw, move and resize. Coordinates are the photo's pixels.
/** @typedef {{ condition: string, box: number[], element: HTMLButtonElement }} Entry */

const SLIP_PIXELS = 6; // on the screen: a hand that moves less has clicked
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @param {number} value @param {number} low @param {number} high */
const clamp = (value, low, high) => Math.round(Math.min(Math.max(value, low), high));

export class BoxEditor {
  /** @type {Entry[]} */
  boxes = [];
  /** @type {Entry | null} */
  chosen = null;

  /**
   * `conditionForNew` names a new box, or forbids one. `onChange` follows every edit, and every change of choice.
   * @param {PageElement} stage
   * @param {{ size: number[], boxes: Omit<Entry, "element">[], labels: Record<string, string>, colours: Record<string, string> }} photo
   * @param {{ conditionForNew: () => string | undefined, onChange: (edited: boolean) => void }} page
   */
  constructor(stage, { size, boxes, labels, colours }, { conditionForNew, onChange }) {
    this.labels = labels;
    this.colours = colours;
    this.conditionForNew = conditionForNew;
    this.onChange = onChange;
    this.name = stage.dataset.boxName;
    this.width = size[0];
    this.height = size[1];
    this.step = Math.max(1, Math.max(...size) / 100);
    const frame = stage.querySelector(".photo");
    this.layer = frame.appendChild(Object.assign(document.createElement("div"), { className: "box-layer" }));
    new ResizeObserver(() => this.#fit(frame)).observe(frame);
    this.layer.addEventListener("pointerdown", (event) => this.#press(event));
    this.layer.addEventListener("keydown", (event) => this.#nudge(event));
    for (const { condition, box } of boxes) this.#create(condition, box);
  }

  add() {
    const middle = [0.4 * this.width, 0.4 * this.height, 0.6 * this.width, 0.6 * this.height];
    const condition = this.conditionForNew();
    if (!condition) return;
    this.#create(condition, middle.map(Math.round)).element.focus();
    this.onChange(true);
  }

  removeChosen() {
    if (!this.chosen) return;
    this.chosen.element.remove();
    this.boxes = this.boxes.filter((entry) => entry !== this.chosen);
    this.choose(null);
    this.onChange(true);
  }

  /** @param {Entry | null} entry */
  choose(entry) {
    this.chosen = entry;
    for (const each of this.boxes) this.#draw(each);
    this.onChange(false);
  }

  /**
   * Boxes of other conditions are hidden rather than lost, in case their condition is ticked again.
   * @param {string[]} conditions
   */
  show(conditions) {
    for (const entry of this.boxes) {
      entry.element.hidden = !conditions.includes(entry.condition);
      this.#draw(entry);
    }
    if (this.chosen?.element.hidden) this.choose(null);
  }

  toJSON() {
    return this.boxes.map(({ condition, box }) => ({ condition, box }));
  }

  /** @param {Element} frame */
  #fit({ clientWidth, clientHeight }) {
    const scale = Math.min(clientWidth / this.width, clientHeight / this.height);
    this.layer.style.inset = `${(clientHeight - this.height * scale) / 2}px ${(clientWidth - this.width * scale) / 2}px`;
  }

  /** @param {string} condition @param {number[]} box */
  #create(condition, box) {
    const element = Object.assign(document.createElement("button"), { type: "button" });
    for (const className of ["box-name", "box-corner"]) {
      element.append(Object.assign(document.createElement("span"), { className }));
    }
    const entry = { condition, box, element };
    element.addEventListener("focus", () => this.choose(entry));
    this.boxes.push(entry);
    this.layer.append(element);
    this.#draw(entry);
    return entry;
  }

  /** @param {Entry} entry */
  #draw(entry) {
    const {
      element,
      condition,
      box: [x0, y0, x1, y1],
    } = entry;
    /** @param {number} value @param {number} whole */
    const percent = (value, whole) => `${(100 * value) / whole}%`;
    Object.assign(element.style, {
      left: percent(x0, this.width),
      top: percent(y0, this.height),
      width: percent(x1 - x0, this.width),
      height: percent(y1 - y0, this.height),
      // A small box inside a large one stays within reach.
      zIndex: Math.round(1000 * (1 - ((x1 - x0) * (y1 - y0)) / (this.width * this.height))),
    });
    element.className = `box${entry === this.chosen ? " chosen" : ""}`;
    element.style.setProperty("--mark", this.colours[condition]);
    element.children[0].textContent = this.labels[condition];
    element.ariaLabel = this.name
      .replace("{number}", String(this.boxes.indexOf(entry) + 1))
      .replace("{condition}", this.labels[condition]);
  }

  /** @param {Entry} entry @param {number[]} box @param {number} dx @param {number} dy @param {boolean} resizing */
  #shift(entry, [x0, y0, x1, y1], dx, dy, resizing) {
    if (resizing) {
      entry.box = [x0, y0, clamp(x1 + dx, x0 + 1, this.width), clamp(y1 + dy, y0 + 1, this.height)];
    } else {
      const [x, y] = [clamp(dx, -x0, this.width - x1), clamp(dy, -y0, this.height - y1)];
      entry.box = [x0 + x, y0 + y, x1 + x, y1 + y];
    }
    this.#draw(entry);
    this.onChange(true);
  }

  /** @param {KeyboardEvent} event */
  #nudge(event) {
    const [dx, dy] = ARROWS[event.key] ?? [];
    if (dx === undefined || !this.chosen) return;
    event.preventDefault();
    this.#shift(this.chosen, this.chosen.box, dx * this.step, dy * this.step, event.shiftKey);
  }

  /** @param {PointerEvent} event */
  #point({ clientX, clientY }) {
    const { left, top, width, height } = this.layer.getBoundingClientRect();
    return [
      clamp(((clientX - left) / width) * this.width, 0, this.width),
      clamp(((clientY - top) / height) * this.height, 0, this.height),
    ];
  }

  /** @param {PointerEvent} down */
  #press(down) {
    const target = /** @type {Element} */ (down.target);
    let entry = this.boxes.find(({ element }) => element.contains(target));
    const before = entry?.box;
    const [startX, startY] = this.#point(down);
    if (entry) entry.element.focus();
    else this.choose(null);
    // A finger on the bare photo scrolls the page.
    if (down.button !== 0 || (!entry && down.pointerType === "touch")) return;

    const drag = new AbortController();
    /** @param {PointerEvent} move */
    const follow = (move) => {
      const [x, y] = this.#point(move);
      const moved = [move.clientX - down.clientX, move.clientY - down.clientY].map(Math.abs);
      if (Math.max(...moved) < SLIP_PIXELS && entry?.box === before) return;
      if (entry && before) return this.#shift(entry, before, x - startX, y - startY, target.matches(".box-corner"));
      const box = [Math.min(x, startX), Math.min(y, startY), Math.max(x, startX), Math.max(y, startY)];
      if (Math.min(...moved) < SLIP_PIXELS) return;
      if (!entry) {
        const condition = this.conditionForNew();
        if (!condition) return drag.abort();
        entry = this.#create(condition, box);
      }
      entry.box = box;
      entry.element.focus();
      this.#draw(entry);
      this.onChange(true);
    };
    document.addEventListener("pointermove", follow, { signal: drag.signal });
    for (const end of ["pointerup", "pointercancel"]) {
      document.addEventListener(end, () => drag.abort(), { signal: drag.signal });
    }
  }
}
