// Calls to the site's API for scouts.

/** The server answered, and the answer was no. Any other error of a call means that there is no signal. */
export class Refusal extends Error {
  /** @param {number} status @param {{ code?: string, detail?: string }} body */
  constructor(status, { code = "", detail = "" }) {
    super(detail || `HTTP ${status}`);
    this.status = status;
    this.code = code;
  }
}

let language = "";

/**
 * The language in which the server is to answer.
 * @param {string} code
 */
export function speak(code) {
  language = code;
}

/**
 * `token` is needed for any change. `json` is sent as the body.
 * @param {string} path @param {RequestInit & { seconds?: number, token?: string, json?: object }} options
 */
export async function call(path, { seconds = 20, token, json, headers, ...options } = {}) {
  const response = await fetch(`/api/v1/scout/${path}`, {
    cache: "no-store", // the browser's own cache would outlive a logout
    signal: AbortSignal.timeout(seconds * 1000),
    headers: {
      ...(language && { "Accept-Language": language }),
      ...(token && { "X-CSRFToken": token }),
      ...(json && { "Content-Type": "application/json" }),
      ...headers,
    },
    body: json && JSON.stringify(json),
    ...options,
  });
  if (response.status >= 400) throw new Refusal(response.status, await response.json().catch(() => ({})));
  return response;
}
