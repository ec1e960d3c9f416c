// A page that Back fetches afresh keeps its forms' marks, so the server still knows a form that it has done.
const marks = [...document.getElementsByName("sent-once")];
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
const mark = (arrival?.type === "back_forward" && history.state?.mark) || marks[0]?.value;
for (const input of marks) input.value = mark;
// On the answer to a POST this would turn a reload into a GET, which its address may not take.
if (document.body.dataset.method === "GET") history.replaceState({ ...history.state, mark }, "");

const tabs = document.querySelector(".tabs");
const current = /** @type {HTMLElement | null} */ (document.querySelector(".tabs [aria-current]"));
if (tabs && current) tabs.scrollLeft = current.offsetLeft + current.offsetWidth / 2 - tabs.clientWidth / 2;
const hint = () => tabs?.classList.toggle("more-after", tabs.scrollLeft + tabs.clientWidth < tabs.scrollWidth - 12);
tabs?.addEventListener("scroll", hint);
document.fonts.ready.then(hint);
