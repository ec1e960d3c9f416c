// The live camera: a quick, coarse look that helps to aim. Only a kept frame counts.
import { detectFrame } from "../engine.js";
import { jpegOf, takeFromCamera } from "../intake.js";
import { $, say, tell } from "../page.js";
import { state, update, watch } from "../state.js";
import { drawBoxes, hintFor, verdictOf } from "./results.js";

const FRAME_PIXELS = 640;

const dialog = $("live");
const video = document.getElementsByTagName("video")[0];
/** @type {OffscreenCanvas} */
let canvas;

const nextFrame = () => new Promise(requestAnimationFrame);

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

/** @param {MediaStream} stream */
async function look(stream) {
  let frames = 0;
  while (stream.active) {
    await nextFrame();
    if (video.readyState < video.HAVE_CURRENT_DATA || state.model.stage !== "ready") continue;
    const result = await detectFrame(currentFrame());
    if (!stream.active) break;
    drawBoxes($("live-boxes"), result);
    tell($("live-verdict"), hintFor(result) || verdictOf(result));
    dialog.dataset.frames = String(++frames);
  }
}

async function open() {
  const wanted = { facingMode: "environment", width: { ideal: 1280 }, height: { ideal: 960 } };
  const stream = await navigator.mediaDevices.getUserMedia({ video: wanted }).catch(() => null);
  if (!stream) return update({ complaint: say("no_camera") });
  video.srcObject = stream;
  drawBoxes($("live-boxes"), null);
  tell($("live-verdict"), say("looking"));
  dialog.onclose = () => {
    for (const track of stream.getTracks()) track.stop();
  };
  dialog.showModal();
  await look(stream).catch((error) => {
    console.warn(error);
    update({ complaint: say("no_camera") });
  });
  dialog.close();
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
watch(["model"], () => ($("use-live").hidden = state.model.stage !== "ready" || !navigator.mediaDevices));
