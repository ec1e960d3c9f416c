// Keeps the cooperative's active model on the phone, and running.
import { loadModel } from "./engine.js";
import { runtime } from "./page.js";
import { call } from "./server.js";
import { state, update } from "./state.js";
import { empty, keep, recall } from "./store.js";

/**
 * @typedef {{ url: string, sha256: string, size: number, spec: import("./inference/readers.js").Spec,
 *   file: ArrayBuffer | Blob, gate?: Model | null }} Model
 */

const STALLED_MS = 60 * 1000;
const PAUSE_MS = 3600 * 1000;
// (func (result v128) i32.const 0 i8x16.splat): the runtime needs WebAssembly's vector instructions.
const SIMD_PROBE = "AGFzbQEAAAABBQFgAAF7AwIBAAoIAQYAQQD9Dws=";

const canRun =
  isSecureContext && // without it no checksum can be verified
  ["WebAssembly", "OffscreenCanvas", "DecompressionStream"].every((name) => name in window) &&
  WebAssembly.validate(Uint8Array.from(atob(SIMD_PROBE), (letter) => letter.charCodeAt(0)));

/** @type {string | null} */
let tried = null; // the checksum of the model last given to the engine
let starting = Promise.resolve();
/** @type {Promise<void> | null} */
let updating = null;
let pausedUntil = 0;

// Of Ultralytics' exports, only the default layout is read here. A segmentation export has it too.
/** @param {Model} model */
const fitsPhone = ({ spec }) => spec.plain !== false;
/**
 * Safari has lost Blobs. One from an older app is run until it can be fetched again.
 * @param {unknown} file
 */
const isSafe = (file) => file instanceof ArrayBuffer;
const storedModel = () => recall(`model/${state.cooperative.slug}`);

/** In turn, or an old model that is slow to start would report itself ready after its successor. */
export function startStoredModel() {
  starting = starting.then(start).catch(console.warn);
  return starting;
}

async function start() {
  if (!canRun) return update({ model: { stage: "server" } });
  const [model, engine] = [await storedModel(), await recall(runtime.url, "runtime")];
  if (model && !fitsPhone(model)) {
    tried = null;
    return update({ model: { stage: "server" } });
  }
  if (!model || !engine) return update({ model: { stage: "missing" } });
  if (tried === model.version) return;
  tried = model.version;
  update({ model: { stage: "starting" } });
  try {
    await loadModel(engine, model);
    update({ model: { stage: "ready", sha256: model.sha256 } });
  } catch (error) {
    console.warn(error);
    update({ model: { stage: "server" } });
  }
}

/** The old model keeps working until the new one is whole and its checksum is right. */
export function updateModel() {
  updating ??= fetchMissing()
    .catch((error) => {
      console.warn(error);
      // After a dropped link the next contact tries again. These would fail again, at the cost of megabytes.
      if (["DataError", "QuotaExceededError"].includes(error.name)) pausedUntil = Date.now() + PAUSE_MS;
    })
    .finally(() => {
      updating = null;
      update({ download: null });
    });
  return updating;
}

async function fetchMissing() {
  if (!canRun || Date.now() < pausedUntil) return;
  const { slug } = state.cooperative;
  const active = await (await call(`${slug}/model`)).json();
  // Not the checksum alone: an admin can map one file's classes in another way.
  const version = JSON.stringify(active);
  const stored = await storedModel();
  const needsRuntime = fitsPhone(active) && !isSafe(await recall(runtime.url, "runtime"));
  if (!needsRuntime && stored?.version === version) return;

  const parts = fitsPhone(active) ? [active, active.gate].filter(Boolean) : [];
  for (const part of parts)
    part.file = [stored, stored?.gate].find((old) => old?.sha256 === part.sha256 && isSafe(old.file))?.file;
  const missing = parts.filter((part) => !part.file);
  const download = { done: 0, total: missing.reduce((sum, { size }) => sum + size, needsRuntime ? runtime.size : 0) };
  if (needsRuntime) {
    const engine = await fetchChecked(runtime, download);
    await empty("runtime");
    await keep(runtime.url, engine, "runtime");
  }
  for (const part of missing) part.file = await fetchChecked(part, download);
  await keep(`model/${slug}`, { ...active, version });
  update({ download: null });
  await startStoredModel();
}

/** @param {{ url: string, sha256: string }} part @param {{ done: number, total: number }} download */
async function fetchChecked({ url, sha256 }, download) {
  const connection = new AbortController();
  const watchForStall = () => setTimeout(() => connection.abort(), STALLED_MS);
  let timer = watchForStall();
  update({ download });
  const response = await fetch(url, { cache: "no-store", signal: connection.signal });
  if (!response.ok || !response.body) throw new Error(`${url}: HTTP ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, output) {
      clearTimeout(timer);
      timer = watchForStall();
      download.done += chunk.length;
      update({ download });
      output.enqueue(chunk);
    },
  });
  const bytes = await new Response(response.body.pipeThrough(counter)).arrayBuffer();
  clearTimeout(timer);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  if (Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") !== sha256) {
    throw new DOMException(`${url} arrived damaged.`, "DataError");
  }
  return bytes;
}
