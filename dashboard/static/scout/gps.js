// Follows the phone's position while the app is in view.
import { ROUGH_METRES } from "./geometry.js";
import { update } from "./state.js";

const STALE_AFTER_MS = 60 * 1000;

let watchId = 0;
let hiddenAt = 0;

function start() {
  watchId = navigator.geolocation.watchPosition(
    ({ coords: { longitude: lon, latitude: lat, accuracy } }) =>
      update(accuracy > ROUGH_METRES ? { gps: "rough", fix: null } : { gps: "found", fix: { lon, lat, accuracy } }),
    (error) => update({ gps: error.code === error.PERMISSION_DENIED ? "off" : "searching", fix: null }),
    { enableHighAccuracy: true, maximumAge: 5000 },
  );
}

export function followPosition() {
  if (!isSecureContext || !navigator.geolocation) return update({ gps: "off" });
  start();
  document.addEventListener("visibilitychange", () => {
    navigator.geolocation.clearWatch(watchId);
    if (document.hidden) {
      hiddenAt = Date.now();
    } else {
      // The camera app hides this one for seconds; a walk with the phone in a pocket takes longer.
      if (Date.now() - hiddenAt > STALE_AFTER_MS) update({ gps: "searching", fix: null });
      start();
    }
  });
}
