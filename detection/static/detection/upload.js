// Sends photos one to a request, two at a time, so that a bad file or a dropped link spoils no other.

/** @typedef {{ file: File, sent: number, notes: string[], item: HTMLElement, state: string, query: string, uuid: string }} Job */

const form = document.getElementById("upload");
const panel = document.getElementById("progress");
const AT_ONCE = 2;
const ATTEMPTS = 4;
/** @type {Job[]} */
const jobs = [];

/** @param {string[]} states */
const inState = (...states) => jobs.filter(({ state }) => states.includes(state));
/** @param {number} seconds */
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
/** @param {string} tag @param {string} className @param {string} textContent */
const element = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });

function showProgress() {
  const bar = panel.getElementsByTagName("progress")[0];
  bar.max = jobs.reduce((sum, { file }) => sum + file.size, 1);
  bar.value = jobs.reduce((sum, { sent }) => sum + sent, 1);
  /** @type {Record<string, number>} */
  const counts = {
    total: jobs.length,
    stored: inState("analysing", "provisional", "analysed").length,
    analysed: inState("analysed").length,
    refused: inState("refused").length,
  };
  const summary = form.dataset.summary.replace(/\{(\w+)\}/g, (_, name) => String(counts[name]));
  const status = panel.querySelector("[role=status]");
  if (status.textContent !== summary) status.textContent = summary;
  document.getElementById("refused").hidden = counts.refused === 0;
}

/** @param {Job} job @param {string} state @param {string} text */
function enter(job, state, text = form.dataset[state]) {
  job.state = state;
  job.sent = ["queued", "sending"].includes(state) ? 0 : job.file.size;
  if (state === "refused") {
    job.item.textContent = `${job.file.name}: ${text}`;
    panel.querySelector("#refused ul").append(job.item);
  } else {
    const answered = ["provisional", "analysed"].includes(state);
    const card = element("div", answered ? "" : "empty small", text);
    if (answered) card.innerHTML = text; // rendered and escaped by the server
    const notes = job.notes.map((note) => element("div", "small fw-semibold", note));
    job.item.replaceChildren(card, element("div", "small text-break", job.file.name), ...notes);
    if (state === "queued") panel.querySelector(".photo-grid").append(job.item);
  }
  showProgress();
}

// XMLHttpRequest, because fetch reports no progress of an upload.
/** @param {Job} job @returns {Promise<XMLHttpRequest>} */
function put(job) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("PUT", `${form.action}?${job.query}`);
    request.setRequestHeader("X-CSRFToken", form.dataset.token);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => {
      job.sent = loaded;
      showProgress();
    };
    request.onloadend = () => resolve(request);
    request.send(job.file);
  });
}

/** @param {Job} job */
async function send(job) {
  if (job.file.size > Number(form.dataset.maxBytes)) return enter(job, "refused", form.dataset.tooLarge);
  for (let attempt = 1; ; attempt++) {
    enter(job, "sending");
    const request = await put(job);
    if (request.response?.uuid) return enter(Object.assign(job, request.response), "analysing");
    const passing = [0, 408, 429, 500, 502, 503, 504].includes(request.status);
    if (!passing || attempt === ATTEMPTS) {
      return enter(job, "refused", request.response?.detail ?? form.dataset[passing ? "noLink" : "refused"]);
    }
    await pause(Number(request.getResponseHeader("Retry-After")) || 2 ** attempt);
  }
}

function sendNext() {
  const [job] = inState("queued");
  if (!job || inState("sending").length >= AT_ONCE) return;
  send(job).then(sendNext);
  if (job.state === "sending") sendNext();
}

// The plot and day are those on the form now, so it can be changed for the next lot meanwhile.
/** @param {Job[]} lot */
function enqueue(lot) {
  panel.hidden = false;
  for (const job of lot) {
    const fields = [...new FormData(document.forms.namedItem("upload") ?? undefined)];
    job.query = String(new URLSearchParams([...fields.map((pair) => pair.map(String)), ["name", job.file.name]]));
    enter(job, "queued");
  }
  sendNext();
}

async function collectResults() {
  for (;;) {
    await pause(1);
    // In the server's order: second opinions come after every first verdict.
    const waiting = [...inState("analysing"), ...inState("provisional")].slice(0, 50);
    if (waiting.length === 0) continue;
    const query = new URLSearchParams(
      waiting.map(({ state, uuid }) => [state === "analysing" ? "photo" : state, uuid]),
    );
    const answers = await fetch(`${form.dataset.results}?${query}`)
      .then((reply) => reply.json())
      .catch(() => ({}));
    for (const job of waiting) {
      const answer = answers[job.uuid];
      if (answer) enter(job, answer.state, answer.card);
    }
  }
}

if (form) {
  const files = document.getElementById("files");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const lot = [...(files.files ?? [])].map((file) => ({
      file,
      sent: 0,
      notes: [],
      state: "",
      query: "",
      uuid: "",
      item: document.createElement("li"),
    }));
    files.value = "";
    jobs.push(...lot);
    enqueue(lot);
  });
  panel.querySelector("#refused button").addEventListener("click", () => enqueue(inState("refused")));
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    files.files = event.dataTransfer?.files ?? null;
  });
  window.addEventListener("beforeunload", (event) => inState("queued", "sending").length && event.preventDefault());
  collectResults();
}
