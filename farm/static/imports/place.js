// Each choice redraws the page. Come back to the control that was changed.
const KEY = `import:${location.pathname}`;

const changed = document.getElementById(sessionStorage.getItem(KEY) ?? "");
sessionStorage.removeItem(KEY);
if (changed) {
  changed.focus({ preventScroll: true });
  changed.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}

document.getElementById("choices").addEventListener("change", (event) => {
  const control = /** @type {PageElement} */ (event.target);
  if (control.matches("[data-submit-on-change]")) sessionStorage.setItem(KEY, control.id);
});
