// What logging out does to the phone, from the app and from any page of the site.
import { entriesOf, forgetAll, isUnsent, photosOf } from "./store.js";

const tabs = new BroadcastChannel("paddywatch-logout");

/** @param {number} user @param {string} warning */
export async function mayLeave(user, warning) {
  return ![...(await photosOf(user)), ...(await entriesOf(user))].some(isUnsent) || window.confirm(warning);
}

/** @param {number} user */
export async function clearPhone(user) {
  tabs.postMessage("out");
  await forgetAll({ withUnsentOf: user });
}

/** @param {() => void} listener */
export function onLogoutElsewhere(listener) {
  tabs.addEventListener("message", listener);
}
