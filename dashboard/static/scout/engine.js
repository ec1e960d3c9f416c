// The page's side of the worker that runs the model.
import { urls } from "./page.js";

const PATIENCE_MS = 60 * 1000;

let current = null;

class Engine {
  #worker = new Worker(urls.inference, { type: "module" });
  #turn = Promise.resolve();

  /** One request at a time, which is all that a session can take. */
  ask(request, transfer = []) {
    const answer = this.#turn.then(() => this.#send(request, transfer));
    this.#turn = answer.catch(() => {});
    return answer;
  }

  #send(request, transfer) {
    let timer;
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

/** Replaces the running model. Rejects if this phone cannot run the new one. */
export async function loadModel(runtime, model) {
  current?.stop();
  current = new Engine();
  try {
    await current.ask({ load: { runtime, model } });
  } catch (error) {
    current.stop();
    throw error;
  }
}

export const detect = (file) => current.ask({ file });
export const detectFrame = (frame) => current.ask({ frame }, [frame]);
