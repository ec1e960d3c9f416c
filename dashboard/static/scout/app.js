// Starts the app from what the phone holds, and only then asks the server.
import { refreshAccount } from "./account.js";
import { resumeCheck } from "./check.js";
import { followPosition } from "./gps.js";
import { onLogoutElsewhere } from "./leaving.js";
import { startStoredModel } from "./model.js";
import { $, language, say, tell, urls } from "./page.js";
import "./screens/frame.js";
import "./screens/live.js";
import "./screens/queue.js";
import "./screens/scouting.js";
import { reloadPhotos, state, update } from "./state.js";
import { dropOldSentPhotos, keep, recall } from "./store.js";
import { keepInTouch, linkAfter, showStoredPlots } from "./syncing.js";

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
  await showStoredPlots();
  await resumeCheck();
  followPosition();
  startStoredModel();
}

async function start() {
  if (!inChosenLanguage()) return;
  onLogoutElsewhere(() => location.replace(urls.login));
  if (navigator.serviceWorker) {
    navigator.serviceWorker.ready.then(() => update({ shellKept: true }));
    keepShell().catch(console.warn);
    window.addEventListener("online", () => keepShell().catch(console.warn));
  }
  const account = await openAccount();
  if (!account) {
    if (state.link === "expired" && isSecureContext) location.replace(urls.login);
    return window.addEventListener("online", () => location.reload());
  }
  localStorage.setItem("scout-user", String(account.id)); // for logout.js
  update({ account });
  await dropOldSentPhotos();
  await reloadPhotos();
  await openCooperative(account);
  keepInTouch();
}

start().catch((error) => {
  console.error(error);
  tell($("link-notice"), say("no_storage"));
});
