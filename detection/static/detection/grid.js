// Counts the ticked photos on the button that clears them.
const form = document.getElementById("grid");

function count() {
  const ticked = form.querySelectorAll("[name=photos]:checked").length;
  document.getElementById("ticked").textContent = String(ticked);
}

if (form) {
  // On the document, so that "tick all" has had its turn.
  document.addEventListener("change", count);
  window.addEventListener("pageshow", count);
}
