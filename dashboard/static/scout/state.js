// What the screens show. Whoever changes a part says so, and the screens that show it draw again.
import { photosOf } from "./store.js";

export const state = {
  account: null,
  cooperative: null,
  link: "unknown", // or online, offline, expired
  model: { stage: "starting" }, // or missing, ready, server (this phone cannot run it)
  download: null, // { done, total } in bytes
  shellKept: false,
  plots: [],
  plotsKept: false,
  fix: null, // { lon, lat, accuracy }
  gps: "searching", // or found, rough, off
  check: null,
  photos: [],
  shown: null, // the UUID of the photo on view
  complaint: "",
};

const listeners = [];

export function watch(parts, listener) {
  listeners.push({ parts, listener });
}

export function update(changes) {
  Object.assign(state, changes);
  for (const { parts, listener } of listeners) {
    if (parts.some((part) => part in changes)) listener();
  }
}

export async function reloadPhotos() {
  update({ photos: state.account ? await photosOf(state.account.id) : [] });
}
