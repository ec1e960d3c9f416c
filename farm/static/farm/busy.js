// A large file takes some seconds to send and read. Say so meanwhile.
const busy = document.getElementById("busy");
document.querySelector("main").addEventListener("submit", () => (busy.hidden = false));
window.addEventListener("pageshow", () => (busy.hidden = true));
