"""A scout's phone: Chromium at phone size, with GPS, a camera and a link that can fail."""

import io
import os
import threading
from contextlib import contextmanager

from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.support import browser, needs

# Browsers trust 127.0.0.1 as they do HTTPS. Under this name the same server is plain HTTP.
PLAIN_HOST = "plain.test"
READY = "Ready to work without signal."
PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium(*flags):
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright's event loop looks like an async view
    own = [flag.replace("rules=", f"rules=MAP {PLAIN_HOST} 127.0.0.1, ") for flag in browser.FLAGS]
    with sync_playwright() as playwright:
        program = needs.program("chromium", "chromium-browser", "google-chrome")
        instance = playwright.chromium.launch(executable_path=program, args=[*own, *flags])
        yield instance
        instance.close()


class Phone:
    def __init__(self, instance):
        self.context = instance.new_context(viewport=browser.PHONE, permissions=["geolocation", "camera"])
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = page = self.context.new_page()
        self.taps = 0  # beyond the counts themselves
        page.errors = []
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))

    def open(self, site, member, until=READY):
        browser.log_in(self.page, site, member)
        self.page.goto(f"{site.url}/c/{member.cooperative.slug}/scout/")
        self.shows("#readiness", until)

    def stand_in(self, plot, accuracy=5):
        position = {"longitude": plot.longitude, "latitude": plot.latitude, "accuracy": accuracy}
        self.context.set_geolocation(position)

    def shows(self, selector, text):
        expect(self.page.locator(selector)).to_be_visible()
        expect(self.page.locator(selector)).to_contain_text(text)

    def take(self, data, name="leaf.jpg", button="#use-camera"):
        self.choose(button, [{"name": name, "mimeType": "image/jpeg", "buffer": data}])

    def choose(self, button, files):
        with self.page.expect_file_chooser() as chooser:
            self.page.click(button)
        chooser.value.set_files(files)

    def say_taken_today(self):
        self.page.click("#when [value='0']")

    def tap(self, selector):
        self.taps += 1
        self.page.click(selector)

    def start_task(self, plot):
        self.tab("tasks")
        self.tap(f"#tasks .task:has([data-plot='{plot.pk}']) [data-part=count] >> nth=0")

    def start_survey(self, *conditions, stage=None, frame=None, hills=None):
        """Ticks these problems, beside any that a task has ticked."""
        self.tab("survey")
        for condition in conditions:
            self.tap(f"#problems label:has([value='{condition}/0'])")
        if stage:
            self.taps += 2
            self.page.select_option("#setup [name=stage]", stage)
        for method, size in {"frame": frame, "hills": hills}.items():
            if size:
                self.tap(f"#setup [value={method}]")
                self.tap(f"#setup [name={method}]")
                self.page.fill(f"#setup [name={method}]", str(size))
        self.tap("#start-survey")

    def count(self, *steps):
        """Each step is {"count": 9}, {"examined": 20, "affected": 3} or {"examined": 20, "grade3": 2}."""
        for step in steps:
            for name, number in step.items():
                if name.startswith("grade"):
                    self.page.click(f"[data-counter={name}] [data-add='1']", click_count=number)
                else:
                    self.page.fill(f"#counter-{name}", str(number))
            self.tap("#step-next")

    def save_survey(self):
        self.tap("#save-survey")
        expect(self.page.locator("#done")).to_be_visible()

    def hand_in(self):
        self.context.set_offline(False)
        self.tab("queue")
        self.shows("#queue-title", "Nothing is waiting")

    def tab(self, name):
        self.tap(f":is(header, #tabs) a[href='#{name}']")

    def stored(self, store="photos"):
        """What IndexedDB holds, as someone with the phone in hand could read it."""
        return self.page.evaluate(
            """([database, store]) => new Promise((resolve) => {
                indexedDB.open(database).onsuccess = ({ target: { result } }) => {
                    result.transaction(store).objectStore(store).getAll().onsuccess = ({ target }) => {
                        resolve(JSON.parse(JSON.stringify(target.result)));
                        result.close();
                    };
                };
            })""",
            ["paddywatch-scout-2" if store in ("files", "entries") else "paddywatch-scout", store],
        )


class _Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


class Mast:
    """The site's web part, in this process. `tamper(path, status, body)` may change what phones receive."""

    def __init__(self):
        self.requests = []  # method, path and the length of the answer
        self.tamper = lambda path, status, body: (status, body)
        self._site = get_wsgi_application()
        self._server = ThreadedWSGIServer(("127.0.0.1", 0), _Quiet)
        self._server.set_app(self._answer)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, environ, start_response):
        head = []
        response = self._site(environ, lambda status, headers: head.extend([status, headers]))
        body = b"".join(response)
        response.close()
        status, body = self.tamper(environ["PATH_INFO"], head[0], body)
        self.requests.append((environ["REQUEST_METHOD"], environ["PATH_INFO"], len(body)))
        headers = [header for header in head[1] if header[0] != "Content-Length"]
        start_response(status, [*headers, ("Content-Length", str(len(body)))])
        return [body]


def jpeg(image, **options):
    output = io.BytesIO()
    image.save(output, "JPEG", quality=92, **options)
    return output.getvalue()


def enlarged(path, size):
    with Image.open(path) as image:
        return image.convert("RGB").resize(size, Image.Resampling.BICUBIC)
