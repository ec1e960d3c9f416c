// The live camera: a quick, coarse look that helps to aim. Only a kept frame counts.
import { liveReaders } from "../engine.js";
import { jpegOf, takeFromCamera } from "../intake.js";
import { $, ask, say, tell } from "../page.js";
import { state, update, watch } from "../state.js";
import { drawBoxes, hintFor, verdictOf } from "./results.js";

const FRAME_PIXELS = 512;

const dialog = $("live");
const video = document.getElementsByTagName("video")[0];
/** @type {OffscreenCanvas} */
let canvas;

/** Each of the camera's frames once, where the browser can tell them apart. */
const nextFrame = () =>
  new Promise((resolve) =>
    video.requestVideoFrameCallback ? video.requestVideoFrameCallback(resolve) : requestAnimationFrame(resolve),
  );

// Through a canvas, since createImageBitmap(video) fails where the browser has no use of a GPU.
function currentFrame() {
  const { videoWidth, videoHeight } = video;
  const scale = Math.min(1, FRAME_PIXELS / Math.max(videoWidth, videoHeight));
  canvas ??= new OffscreenCanvas(1, 1);
  canvas.width = Math.round(videoWidth * scale);
  canvas.height = Math.round(videoHeight * scale);
  canvas.getContext("2d", { willReadFrequently: true })?.drawImage(video, 0, 0, canvas.width, canvas.height);
  return canvas.transferToImageBitmap();
}

/**
 * Gives each frame to a worker that is free, and skips it if none is.
 * @param {MediaStream} stream @param {Promise<unknown>} closed
 */
async function look(stream, closed) {
  /** @type {((frame: ImageBitmap) => Promise<import("../inference/verdict.js").Result>)[]} */
  const idle = [];
  const release = liveReaders((read) => idle.push(read));
  let [sent, shown, frames] = [0, 0, 0];
  closed.then(release);
  while (stream.active) {
    await nextFrame();
    const read = stream.active && video.readyState >= video.HAVE_CURRENT_DATA && idle.shift();
    if (!read) continue;
    const number = ++sent;
    read(currentFrame()).then((result) => {
      idle.push(read);
      if (!stream.active || number < shown) return;
      shown = number;
      drawBoxes($("live-boxes"), result);
      tell($("live-verdict"), hintFor(result) || verdictOf(result));
      dialog.dataset.frames = String(++frames);
    }, giveUp);
  }
}

/** @param {unknown} error */
function giveUp(error) {
  console.warn(error);
  if (dialog.open) update({ complaint: say("no_camera") });
  dialog.close();
}

async function open() {
  const wanted = { facingMode: "environment", width: { ideal: 1280 }, height: { ideal: 960 } };
  const stream = await navigator.mediaDevices.getUserMedia({ video: wanted }).catch(() => null);
  if (!stream) return update({ complaint: say("no_camera") });
  video.srcObject = stream;
  drawBoxes($("live-boxes"), null);
  tell($("live-verdict"), say("looking"));
  const closed = ask("live");
  look(stream, closed).catch(giveUp);
  await closed;
  for (const track of stream.getTracks()) track.stop();
}

$("use-live").addEventListener("click", async () => {
  $("use-live").disabled = true;
  await open();
  $("use-live").disabled = false;
});

$("keep-frame").addEventListener("click", async () => {
  if (!video.videoWidth) return;
  const frame = jpegOf(video, Infinity, 0.92);
  dialog.close();
  takeFromCamera(new File([(await frame) ?? ""], "live.jpg", { type: "image/jpeg" }));
});

document.addEventListener("visibilitychange", () => document.hidden && dialog.close());
watch(["model"], () => {
  $("use-live").hidden = state.model.stage !== "ready" || !navigator.mediaDevices;
  if ($("use-live").hidden) dialog.close(); // a new model is taking the old one's place
});
