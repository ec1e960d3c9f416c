// The page's side of the worker that runs the model.
import { urls } from "./page.js";

/** @import { Result } from "./inference/verdict.js" */

const PATIENCE_MS = 60 * 1000;

/** @type {Engine} */
let current;
/** @type {object} */
let loaded;

class Engine {
  #worker = new Worker(urls.inference, { type: "module" });
  #turn = Promise.resolve();

  /**
   * One request at a time, which is all that a session can take.
   * @param {object} request @param {Transferable[]} transfer @returns {Promise<any>}
   */
  ask(request, transfer = []) {
    const answer = this.#turn.then(() => this.#send(request, transfer));
    this.#turn = answer.catch(() => {});
    return answer;
  }

  /** @param {object} request @param {Transferable[]} transfer */
  #send(request, transfer) {
    let timer = 0;
    return new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error("The model does not answer.")), PATIENCE_MS);
      // A port of its own, so that a late answer is never taken for the next photo's.
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.result));
      this.#worker.onerror = (event) => {
        event.preventDefault();
        reject(new Error(event.message ?? "The worker did not start."));
      };
      this.#worker.postMessage(request, [port2, ...transfer]);
    }).finally(() => clearTimeout(timer));
  }

  stop() {
    this.#turn.then(() => this.#worker.terminate());
  }
}

/**
 * Replaces the running model. Rejects if this phone cannot run the new one.
 * @param {ArrayBuffer | Blob} runtime @param {import("./model.js").Model} model
 */
export async function loadModel(runtime, model) {
  current?.stop();
  current = new Engine();
  loaded = { runtime, model };
  try {
    await current.ask({ load: loaded });
  } catch (error) {
    current.stop();
    throw error;
  }
}

/** @param {Blob} file @returns {Promise<Result>} */
export const detect = (file) => current.ask({ file });

/**
 * Readers of live frames: the running worker at once, and a second when it has started, if there is a core for it.
 * Threads within one worker would need the page isolated by headers on every static file.
 * @param {(read: (frame: ImageBitmap) => Promise<Result>) => void} onReader
 * @returns {() => void} Frees the second worker's memory
 */
export function liveReaders(onReader) {
  /** @param {Engine} engine */
  const offer = (engine) => onReader((frame) => engine.ask({ frame }, [frame]));
  offer(current);
  if (!(navigator.hardwareConcurrency > 1)) return () => {};
  const second = new Engine();
  second.ask({ load: loaded }).then(() => offer(second), console.warn);
  return () => second.stop();
}
