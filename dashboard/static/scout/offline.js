// The service worker: keeps one whole release of the app, and hands in what waits when signal returns.
import { refreshAccount } from "./account.js";
import { sendAll } from "./sending.js";
import { speak } from "./server.js";
import { recall } from "./store.js";

const PREFIX = "paddywatch-scout-";

/** @param {{ release: string, urls: string[] }} shell */
export function serve({ release, urls }) {
  const cacheName = PREFIX + release;

  self.addEventListener("install", (event) => {
    const requests = urls.map((url) => new Request(url, { cache: "no-cache" }));
    const stored = caches.open(cacheName).then((cache) => cache.addAll(requests));
    event.waitUntil(stored.then(() => self.skipWaiting()));
  });

  self.addEventListener("activate", (event) => {
    event.waitUntil(dropOtherReleases(cacheName).then(() => self.clients.claim()));
  });

  // The cache comes first, because a weak signal hangs rather than fails.
  self.addEventListener("fetch", (event) => {
    const { pathname, searchParams } = new URL(event.request.url);
    const url = searchParams.has("lang") ? `${pathname}?lang=${searchParams.get("lang")}` : pathname;
    const kept = [url, pathname].find((candidate) => urls.includes(candidate));
    if (event.request.method !== "GET" || !kept) return;
    const cached = caches.match(kept, { cacheName, ignoreVary: true });
    event.respondWith(cached.then((response) => response ?? fetch(event.request)));
  });

  self.addEventListener("sync", (event) => event.waitUntil(sendInBackground()));
}

/** @param {string} cacheName */
async function dropOtherReleases(cacheName) {
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && name !== cacheName) await caches.delete(name);
  }
}

async function sendInBackground() {
  speak(await recall("language"));
  if (await recall("account")) await sendAll(await refreshAccount());
}
