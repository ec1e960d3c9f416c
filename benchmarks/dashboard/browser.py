"""Today and the map in Chromium, as a phone on a slow link, without the background tiles from outside."""

from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.dashboard import sites
from tests.support import needs

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
# WebPageTest's "3G Slow", and Lighthouse's slowdown for a middling phone.
KILOBITS, LATENCY_MILLISECONDS, SLOWDOWN = 400, 400, 4
PHONE = {"viewport": {"width": 390, "height": 844}, "device_scale_factor": 2, "is_mobile": True}
# Notes when the first frame with coloured plots has been drawn.
WATCH = """
new MutationObserver((changes, observer) => {
  if (!document.querySelector("[data-coloured]")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => { window.coloured = performance.now(); }));
}).observe(document, { subtree: true, attributeFilter: ["data-coloured"] });
"""
LOADED = """() => ({
  painted: performance.getEntriesByName("first-contentful-paint")[0].startTime,
  parsed: performance.getEntriesByType("navigation")[0].domInteractive,
  coloured: window.coloured,
  bytes: performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0),
})"""
# Drags the map to and fro by a step in each frame, letting go at each turn.
PAN = """async () => {
  const map = document.querySelector(".leaflet-container"), box = map.getBoundingClientRect(), gaps = [];
  const send = (type, x) => map.dispatchEvent(new MouseEvent(type, {
    bubbles: true, cancelable: true, view: window, clientX: x, clientY: box.top + box.height / 2 }));
  let last = await new Promise(requestAnimationFrame);
  for (const way of [1, 1, -1, -1, -1, 1]) {
    let x = box.left + box.width / 2 - way * 120;
    send("mousedown", x);
    for (let step = 0; step < 38; step++) {
      if (step < 30) send("mousemove", x += way * 8);
      if (step === 35) send("mouseup", x);
      const now = await new Promise(requestAnimationFrame);
      gaps.push(now - last);
      last = now;
    }
  }
  return gaps;
}"""


def measure(folder: Path, plots: int) -> dict[str, Any]:
    from playwright.sync_api import sync_playwright

    with sites.running("sqlite", folder, plots) as (port, (_small, admin)):
        from tests.support.browser import FLAGS
        from tests.support.world import logged_in

        site = f"http://127.0.0.1:{port}"
        cookie = {"name": "sessionid", "value": logged_in(admin).cookies["sessionid"].value, "url": site}
        result: dict[str, Any] = {"kilobits": KILOBITS, "latency": LATENCY_MILLISECONDS, "slowdown": SLOWDOWN}
        with sync_playwright() as playwright:
            chromium = playwright.chromium.launch(executable_path=needs.program(*PROGRAMS), args=FLAGS)
            for name, path in (("today", "/c/large/"), ("map", "/c/large/map/")):
                # Someone else has been there since the server started.
                _load(page := _phone(chromium, cookie, slow=False), site + path)
                page.context.close()
                page = _phone(chromium, cookie, slow=True)
                result[name] = {cache: _load(page, site + path) for cache in ("cold", "warm")}
                if name == "map":
                    result["pan"] = {"whole": _pan(page), "zoomed_in": _pan(_zoomed_in(page))}
                page.context.close()
            chromium.close()
    return result


def _phone(chromium: Any, cookie: dict[str, str], *, slow: bool) -> Any:
    context = chromium.new_context(**PHONE)
    context.set_default_timeout(120_000)
    context.add_cookies([cookie])
    context.add_init_script(WATCH)
    page = context.new_page()
    if slow:
        tools, rate = context.new_cdp_session(page), KILOBITS * 1000 / 8
        link = {"latency": LATENCY_MILLISECONDS, "downloadThroughput": rate, "uploadThroughput": rate}
        tools.send("Network.enable")
        tools.send("Network.emulateNetworkConditions", {"offline": False, **link})
        tools.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
    return page


def _load(page: Any, url: str) -> dict[str, float]:
    """Seconds from asking. Once a page is read and drawn in its styles, its links and forms work."""
    page.goto(url, wait_until="commit")
    page.wait_for_function("() => window.coloured", polling=200)
    found = page.evaluate(LOADED)
    return {
        "drawn": round(max(found["painted"], found["parsed"]) / 1000, 2),
        "plots_coloured": round(found["coloured"] / 1000, 2),
        "kilobytes": round(found["bytes"] / 1000),
    }


def _zoomed_in(page: Any) -> Any:
    """Until each plot has its own outline."""
    while page.locator(".leaflet-container").get_attribute("data-distance") == "far":
        page.click(".leaflet-control-zoom-in")
        page.wait_for_timeout(700)
    page.wait_for_timeout(2500)
    return page


def _pan(page: Any) -> dict[str, int]:
    """Milliseconds between frames."""
    where = "() => document.querySelector('.leaflet-map-pane').style.transform"
    page.evaluate(f"() => {{ window.places = new Set(); setInterval(() => places.add(({where})()), 100); }}")
    gaps = page.evaluate(PAN)
    if page.evaluate("places.size") < 10:
        raise RuntimeError("The map did not follow the drag.")
    return {
        "median": round(np.median(gaps)),
        "p95": round(np.percentile(gaps, 95)),
        "worst": round(max(gaps)),
    }
