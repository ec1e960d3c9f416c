// Runs the model, off the page's thread. engine.js is the other end.
import { env, InferenceSession } from "../../vendor/onnxruntime-web-1.31.1/ort.wasm.bundle.min.mjs";
import { pictureOf, reducedSize } from "./pictures.js";
import { PaddyReader, YoloReader } from "./readers.js";
import { resultOf } from "./verdict.js";

/** @import { Model } from "../model.js" */

/** @type {PaddyReader | YoloReader} */
let reader;

/** @param {Model} model @returns {Promise<any>} */
async function readerFor({ file, spec, gate }) {
  const session = await InferenceSession.create(await new Blob([file]).arrayBuffer(), { logSeverityLevel: 4 });
  return gate ? new YoloReader(session, spec, await readerFor(gate)) : new PaddyReader(session, spec);
}

/** @param {{ runtime: ArrayBuffer | Blob, model: Model }} parts */
async function load({ runtime, model }) {
  const unpacked = new Blob([runtime]).stream().pipeThrough(new DecompressionStream("gzip"));
  env.logLevel = "fatal";
  env.wasm.numThreads = 1;
  env.wasm.wasmBinary = await new Response(unpacked).arrayBuffer();
  reader = await readerFor(model);
  env.wasm.wasmBinary = undefined;
  // A trial run: some models load, and fail only on their first picture.
  const canvas = new OffscreenCanvas(64, 48);
  canvas.getContext("2d");
  await detect(canvas.transferToImageBitmap(), { quick: true });
}

/** @param {ImageBitmap} bitmap @param {{ quick: boolean }} options */
async function detect(bitmap, { quick }) {
  const size = [bitmap.width, bitmap.height];
  const picture = quick
    ? pictureOf(bitmap, reader.quickSize(size), "medium")
    : pictureOf(bitmap, reducedSize(size, reader.longest), "high");
  bitmap.close();
  return resultOf(await reader.read(picture, { quick }), reader, size);
}

/** @param {{ load?: { runtime: ArrayBuffer | Blob, model: Model }, frame?: ImageBitmap, file: Blob }} request */
async function answer(request) {
  if (request.load) return load(request.load);
  if (request.frame) return detect(request.frame, { quick: true });
  // The server ignores colour profiles, and so did the model's training.
  return detect(await createImageBitmap(request.file, { colorSpaceConversion: "none" }), { quick: false });
}

self.onmessage = ({ data, ports: [port] }) =>
  answer(data).then(
    (result) => port.postMessage({ result }),
    (error) => port.postMessage({ error: String(error) }),
  );
