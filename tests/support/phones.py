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

    def tab(self, name):
        self.page.click(f"#tabs a[href='#{name}']")

    def stored(self, store="photos"):
        """What IndexedDB holds, as someone with the phone in hand could read it."""
        return self.page.evaluate(
            """(store) => new Promise((resolve) => {
                indexedDB.open("paddywatch-scout").onsuccess = ({ target: { result } }) => {
                    result.transaction(store).objectStore(store).getAll().onsuccess = ({ target }) => {
                        resolve(JSON.parse(JSON.stringify(target.result)));
                        result.close();
                    };
                };
            })""",
            store,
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
