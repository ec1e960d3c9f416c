// What the screens show. Whoever changes a part says so, and the screens that show it draw again.
import { entriesOf, photosOf } from "./store.js";

/** @import { Account, Cooperative } from "./account.js" */
/** @import { Fix, Plot } from "./geometry.js" */
/**
 * @typedef {object} State
 * @property {Account} account
 * @property {Cooperative} cooperative
 * @property {"unknown" | "online" | "offline" | "expired"} link
 * @property {{ stage: "starting" | "missing" | "ready" | "server", sha256?: string }} model `server`: the phone cannot run it
 * @property {{ done: number, total: number } | null} download In bytes
 * @property {boolean} shellKept
 * @property {Plot[]} plots
 * @property {boolean} plotsKept
 * @property {Fix | null} fix
 * @property {"searching" | "found" | "rough" | "off"} gps
 * @property {import("./check.js").Check} check
 * @property {import("./store.js").Photo[]} photos
 * @property {import("./store.js").Entry[]} entries Surveys and visits
 * @property {import("./store.js").Entry[]} drafts Read from the store only once, since it may lag behind a tap
 * @property {string} screen
 * @property {import("./work.js").Work | null} work
 * @property {string | null} shown The UUID of the photo on view
 * @property {string} complaint
 */

const UNTIL_STARTED = /** @type {any} */ (null);

/** @type {State} */
export const state = {
  account: UNTIL_STARTED,
  cooperative: UNTIL_STARTED,
  link: "unknown",
  model: { stage: "starting" },
  download: null,
  shellKept: false,
  plots: [],
  plotsKept: false,
  fix: null,
  gps: "searching",
  check: UNTIL_STARTED,
  photos: [],
  entries: [],
  drafts: [],
  screen: "",
  work: null,
  shown: null,
  complaint: "",
};

/** @type {{ parts: (keyof State)[], listener: () => unknown }[]} */
const listeners = [];

/** @param {(keyof State)[]} parts @param {() => unknown} listener */
export function watch(parts, listener) {
  listeners.push({ parts, listener });
}

/** @param {Partial<State>} changes */
export function update(changes) {
  Object.assign(state, changes);
  for (const { parts, listener } of listeners) {
    if (parts.some((part) => part in changes)) listener();
  }
}

export async function reloadEntries() {
  update({ entries: (await entriesOf(state.account.id)).filter((entry) => entry.state !== "draft") });
}

export async function reloadPhotos() {
  update({ photos: state.account ? await photosOf(state.account.id) : [] });
}
