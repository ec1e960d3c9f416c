// What surrounds every screen: tabs, notices, download progress and the account.
import { refreshAccount } from "../account.js";
import { clearPhone, mayLeave } from "../leaving.js";
import { $, language, say, tell, urls } from "../page.js";
import { state, update, watch } from "../state.js";
import { isUnsent } from "../store.js";
import { UNSENT_LANGUAGE } from "../syncing.js";
import { draftOf, openTasks, today } from "../work.js";

/** @param {number} bytes */
const megabytes = (bytes) =>
  (bytes / 1e6).toLocaleString(language, { minimumFractionDigits: 1, maximumFractionDigits: 1 });

function showScreen() {
  const [name, entry] = location.hash.slice(1).split("/");
  const screen = $(`screen-${name}`) ? name : "scout";
  for (const section of document.querySelectorAll(".screen")) section.hidden = section.id !== `screen-${screen}`;
  for (const tab of document.querySelectorAll("#tabs a")) tab.ariaCurrent = tab.hash === `#${screen}` ? "page" : null;
  for (const page of document.querySelectorAll("#screen-guide article")) page.hidden = page.id !== `guide-${entry}`;
  $("guide-index").hidden = Boolean($(`guide-${entry}`));
  $("main").scrollTo(0, 0);
  update({ screen, complaint: "" });
}

/** What was left half done, or else the day's tasks. */
export function openFirstScreen() {
  const due = openTasks().some((task) => task.due_on <= today());
  const first = ["survey", "visit"].find(draftOf) ?? (due ? "tasks" : "scout");
  if (!location.hash) history.replaceState(null, "", `#${first}`);
  showScreen();
}

function readiness() {
  const { model, download, shellKept, plotsKept } = state;
  if (download) return say("downloading", { done: megabytes(download.done), total: megabytes(download.total) });
  if (model.stage !== "ready") return say(`model_${model.stage}`);
  return say(shellKept && plotsKept && state.work ? "ready" : "not_kept");
}

watch(["cooperative", "model", "download", "shellKept", "plotsKept", "work"], () => {
  tell($("readiness"), state.cooperative ? readiness() : "");
  $("download").hidden = !state.download;
  if (state.download) $("download").value = String(state.download.done / (state.download.total || 1));
  tell($("model-name"), state.model.sha256 ? say("model_name", { checksum: state.model.sha256.slice(0, 12) }) : "");
});

watch(["link", "account"], () => {
  const { link, account } = state;
  $("log-in-notice").hidden = link !== "expired";
  const noRole = account && !account.cooperatives.length ? say("no_role") : "";
  tell($("link-notice"), link === "offline" ? say(account ? "offline" : "first_visit") : noRole);
});

watch(["photos", "entries"], () =>
  tell($("unsent-count"), String([...state.photos, ...state.entries].filter(isUnsent).length || "")),
);
watch(["complaint"], () => tell($("complaint"), state.complaint));

watch(["account", "cooperative"], () => {
  const { account, cooperative } = state;
  $("account").hidden = false;
  tell($("user-name"), say("logged_in_as", { name: account.name }));
  tell($("cooperative-name"), cooperative?.name ?? "");
  const others = account.cooperatives.filter(({ slug }) => slug !== cooperative?.slug);
  $("cooperatives").hidden = !others.length;
  $("cooperative-links").replaceChildren(
    ...others.map(({ slug, name }) =>
      Object.assign(document.createElement("a"), {
        href: `?lang=${language}&coop=${slug}`,
        textContent: name,
        className: "list-group-item list-group-item-action",
      }),
    ),
  );
});

/** The session lives on the server, so without signal it cannot end, and nothing is cleared. */
async function logOut() {
  const user = state.account.id;
  if (!(await mayLeave(user, say("unsent_warning")))) return;
  try {
    const { token } = await refreshAccount();
    const response = await fetch(urls.logout, { method: "POST", headers: { "X-CSRFToken": token } });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
  } catch (error) {
    if (error.status !== 401) return tell($("log-out-problem"), say("log_out_needs_signal"));
  }
  await clearPhone(user);
  location.replace(urls.login);
}

$("leave").addEventListener("click", logOut);
for (const link of document.querySelectorAll("a[lang]")) {
  link.addEventListener("click", () => localStorage.setItem(UNSENT_LANGUAGE, link.lang));
}
$("plain-http").hidden = isSecureContext;
$("old-browser").hidden = true;
window.addEventListener("hashchange", showScreen);
window.addEventListener("beforeinstallprompt", (offer) => {
  offer.preventDefault();
  $("install").hidden = false;
  $("install").onclick = () => offer.prompt().finally(() => ($("install").hidden = true));
});
showScreen();
