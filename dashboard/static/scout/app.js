// Starts the app from what the phone holds, and only then asks the server.
import { refreshAccount } from "./account.js";
import { resumeCheck } from "./check.js";
import { followPosition } from "./gps.js";
import { onLogoutElsewhere } from "./leaving.js";
import { startStoredModel } from "./model.js";
import { $, ask, language, say, tell, urls } from "./page.js";
import "./screens/counting.js";
import { openFirstScreen } from "./screens/frame.js";
import "./screens/place.js";
import "./screens/result.js";
import "./screens/tasks.js";
import "./screens/visit.js";
import { speak } from "./server.js";
import "./screens/live.js";
import "./screens/queue.js";
import "./screens/scouting.js";
import { reloadEntries, reloadPhotos, state, update } from "./state.js";
import { dropOldSent, entriesOf, keep, recall } from "./store.js";
import { keepInTouch, linkAfter, showStored } from "./syncing.js";

const query = new URLSearchParams(location.search);

/** The page is kept once for each language, so changing language means opening the other one. */
function inChosenLanguage() {
  if (query.has("lang")) localStorage.setItem("scout-language", language);
  const chosen = localStorage.getItem("scout-language") ?? language;
  if (chosen === language) return true;
  query.set("lang", chosen);
  location.replace(`?${query}${location.hash}`);
  return false;
}

async function keepShell() {
  await navigator.serviceWorker.register(urls.serviceWorker, { type: "module", updateViaCache: "none" });
}

/** On an iPhone, the app on the home screen shares nothing with Safari, which also forgets after a week. */
async function offerHomeScreen() {
  const inSafari = "standalone" in navigator && !navigator.standalone && navigator.maxTouchPoints > 0;
  $("iphone-steps").hidden = !inSafari;
  if (!inSafari || localStorage.getItem("scout-in-safari") || (await recall("account"))) return;
  await ask("iphone");
  localStorage.setItem("scout-in-safari", "chosen");
}

async function openAccount() {
  const stored = await recall("account");
  // A link from the site names a cooperative, which may be new to this phone, as may the user.
  if (stored && !(query.has("coop") && navigator.onLine)) return stored;
  return refreshAccount().catch((error) => {
    update({ link: linkAfter(error) });
    return stored;
  });
}

/** @param {import("./account.js").Account} account */
async function openCooperative({ cooperatives }) {
  const wanted = query.get("coop") ?? (await recall("cooperative"));
  const cooperative = cooperatives.find(({ slug }) => slug === wanted) ?? cooperatives[0];
  if (!cooperative) return;
  await keep("cooperative", cooperative.slug);
  history.replaceState(null, "", `?lang=${language}${location.hash}`);
  update({ cooperative });
  await showStored("plots");
  await showStored("work");
  await resumeCheck();
  followPosition();
  startStoredModel();
}

async function start() {
  if (!inChosenLanguage()) return;
  speak(language);
  onLogoutElsewhere(() => location.replace(urls.login));
  if (navigator.serviceWorker) {
    navigator.serviceWorker.ready.then(() => update({ shellKept: true }));
    keepShell().catch(console.warn);
    window.addEventListener("online", () => keepShell().catch(console.warn));
  }
  await offerHomeScreen();
  const account = await openAccount();
  if (!account) {
    if (state.link === "expired" && isSecureContext) location.replace(urls.login);
    return window.addEventListener("online", () => location.reload());
  }
  localStorage.setItem("scout-user", String(account.id)); // for logout.js
  update({ account });
  await dropOldSent();
  await reloadPhotos();
  await reloadEntries();
  update({ drafts: (await entriesOf(account.id)).filter((entry) => entry.state === "draft") });
  await keep("language", language); // for the service worker
  await openCooperative(account);
  openFirstScreen();
  keepInTouch();
}

start().catch((error) => {
  console.error(error);
  tell($("link-notice"), say("no_storage"));
});
