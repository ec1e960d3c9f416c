// The review page's keys. Each is declared by `aria-keyshortcuts` on the control that it presses.
import { BoxEditor } from "./boxes.js";
import { passBoxesOn } from "./naming.js";

const form = document.getElementById("review");
const ticks = [...document.getElementsByName("conditions")];
const ticked = () => ticks.filter((tick) => tick.checked).map((tick) => tick.value);
/** @param {string} verdict */
const answer = (verdict) => form.querySelector(`[name=verdict][value=${verdict}]`);
/** @type {BoxEditor} */
let editor;
/** @type {string[]} */
const byHand = [];

/** @param {PageElement} [changed] */
function showConditions(changed) {
  if (changed?.checked) byHand.push(changed.value);
  passBoxesOn(editor.boxes, ticked(), byHand);
  document.getElementById("tick-first").hidden = true;
  editor.show(ticked());
  answer("suspected").disabled = ticked().length === 0;
}

function conditionForNew() {
  document.getElementById("tick-first").hidden = ticked().length > 0;
  return editor.chosen?.condition ?? byHand.findLast((name) => ticked().includes(name)) ?? ticked()[0];
}

/** @param {PageElement} tick @param {boolean} adding */
function pressNumber(tick, adding) {
  if (editor.chosen) {
    const was = editor.chosen.condition;
    editor.chosen.condition = tick.value;
    for (const old of ticks)
      if (old.value === was) old.checked = editor.boxes.some(({ condition }) => condition === was);
    tick.checked = form.elements.boxes_checked.checked = true;
  } else if (adding) {
    tick.checked = !tick.checked;
  } else {
    for (const other of ticks) other.checked = other === tick;
  }
  showConditions(tick);
}

if (form) {
  const remove = document.getElementById("remove-box");
  editor = new BoxEditor(document.getElementById("stage"), JSON.parse(document.getElementById("editor").textContent), {
    conditionForNew,
    onChange(edited) {
      remove.disabled = !editor.chosen;
      if (edited) form.elements.boxes_checked.checked = true;
    },
  });
  document.getElementById("add-box").addEventListener("click", () => editor.add());
  remove.addEventListener("click", () => editor.removeChosen());
  for (const tick of ticks) tick.addEventListener("change", () => showConditions(tick));
  form.addEventListener("submit", () => (form.elements.boxes.value = JSON.stringify(editor)));
  showConditions();
}

document.addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  // A held key must not answer for photos that nobody has seen.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || target.closest("header")) return;
  const number = /^(?:Digit|Numpad)([1-9])$/.exec(event.code)?.[1];
  const key = { Backspace: "Delete" }[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  if (key === "Enter" && target.closest("a, summary, button:not(.box)")) return;
  let control = document.querySelector(`[aria-keyshortcuts~="${CSS.escape(key)}"]`);
  // With nothing ticked, confirming means agreeing with the verdict shown.
  if (form && control === answer("suspected") && control.disabled) control = answer(form.dataset.verdict);

  if (form && number) pressNumber(ticks[Number(number) - 1], event.shiftKey);
  else if (form && key === "Escape") {
    editor.chosen?.element.blur();
    editor.choose(null);
  } else if (control) control.click();
  else return;
  event.preventDefault();
});
