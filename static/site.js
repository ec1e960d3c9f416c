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

document.addEventListener("click", (event) => {
  if (targetOf(event).closest("[data-print]")) window.print();
});
