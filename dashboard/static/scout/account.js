// Who is logged in, and which cooperatives they may scout for.
import { call } from "./server.js";
import { forgetAll, forgetCooperative, keep, recall } from "./store.js";

// Below this, a difference between the clocks may be no more than a slow answer.

/**
 * @typedef {{ slug: string, name: string }} Cooperative
 * @typedef {{ id: number, name: string, cooperatives: Cooperative[], token: string, clockError: number }} Account
 */

const CLOCK_SLACK_MS = 2 * 60 * 1000;

/**
 * Asks the server, and drops what the phone holds of another user or of a cooperative that was left.
 * @returns {Promise<Account>}
 */
export async function refreshAccount() {
  const { csrf_token: token, now, ...account } = await (await call("account")).json();
  const clockError = Date.parse(now) - Date.now();
  const known = await recall("account");
  if (known && known.id !== account.id) await forgetAll();
  for (const { slug } of known?.cooperatives ?? []) {
    if (!account.cooperatives.some((/** @type {Cooperative} */ other) => other.slug === slug))
      await forgetCooperative(slug);
  }
  await keep("account", account);
  return { ...account, token, clockError: Math.abs(clockError) > CLOCK_SLACK_MS ? clockError : 0 };
}
