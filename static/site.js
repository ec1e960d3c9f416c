// Behaviour that pages ask for by attribute, since the content security policy forbids inline handlers.
/** @param {Event} event */
const targetOf = (event) => /** @type {PageElement} */ (event.target);

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? targetOf(event).dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

// A double click must not log a visit twice. This listens on window, after any script has taken its form.
window.addEventListener("submit", (event) => {
  const form = targetOf(event);
  if (event.defaultPrevented || form.getAttribute("method") !== "post" || !event.submitter) return;
  if (Date.now() - Number(form.dataset.sentAt ?? 0) < 1500) event.preventDefault();
  else form.dataset.sentAt = String(Date.now());
});

document.addEventListener("change", (event) => {
  const target = targetOf(event);
  if (target.matches("[data-submit-on-change]")) target.form?.requestSubmit();
  if (target.matches("[data-check-all]")) {
    for (const box of document.getElementsByName(target.dataset.checkAll)) box.checked = target.checked;
  }
});

// A date box follows the browser, not the page. Where that puts the month first, its label spells the day out.
function spellDays() {
  const boxes = [...document.getElementsByTagName("input")].filter(({ type }) => type === "date");
  if (!boxes.length || new Intl.DateTimeFormat().formatToParts(0)[0].type !== "month") return;
  const { lang } = document.documentElement;
  const format = new Intl.DateTimeFormat(lang === "en" ? "en-GB" : lang, { dateStyle: "medium", timeZone: "UTC" });
  for (const { labels, valueAsDate } of boxes) {
    if (labels?.[0]) labels[0].dataset.day = valueAsDate ? format.format(valueAsDate) : "";
  }
}
spellDays();
document.addEventListener("change", spellDays);

document.addEventListener("click", (event) => {
  if (targetOf(event).closest("[data-print]")) window.print();
});
