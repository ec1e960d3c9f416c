// Copies a post's text, and hands it with its picture to the phone's share sheet.
const text = document.getElementById("text");
const share = document.getElementById("share");

async function copy() {
  // The clipboard's own interface exists only over HTTPS, and an office's site may have none.
  getSelection()?.selectAllChildren(text);
  const copied = await navigator.clipboard?.writeText(text.textContent ?? "").then(
    () => true,
    () => false,
  );
  document.getElementById("copied").hidden = !(copied || document.execCommand("copy"));
}

document.getElementById("copy").addEventListener("click", copy);

if ("share" in navigator) {
  // Fetched beforehand: a phone opens its sheet only straight after a tap.
  const answer = await fetch(document.getElementById("picture").getAttribute("src") ?? "");
  const files = [new File([await answer.blob()], "paddywatch.jpg", { type: "image/jpeg" })];
  const post = { text: text.textContent ?? "", ...(answer.ok && navigator.canShare?.({ files }) ? { files } : {}) };
  share.hidden = false;
  share.addEventListener("click", () =>
    navigator.share(post).catch((error) => {
      if (error.name !== "AbortError") copy();
    }),
  );
}
