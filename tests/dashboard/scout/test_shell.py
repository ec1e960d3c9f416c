import json
import re

from django.templatetags.static import static

from dashboard.scout import shell
from tests.support import world


def kept_urls(client):
    return json.loads(re.search(r"serve\((.*)\)", client.get("/scout/service-worker.js").text)[1])["urls"]


def test_everything_that_the_phone_keeps_is_served_without_a_login(client):
    urls = kept_urls(client)
    assert {"/scout/?lang=en", "/scout/?lang=vi", static("guide/leaf_blast.svg")} < set(urls)
    assert [url for url in urls if client.get(url).status_code != 200] == []


def test_the_kept_page_is_the_same_for_everyone(client, manager):
    assert world.logged_in(manager).get("/scout/").text == client.get("/scout/").text


def test_the_site_opens_the_app_for_its_cooperative_and_in_its_language(coop):
    scout = world.logged_in(world.make_member(coop, "scout"))
    scout.cookies["django_language"] = "vi"
    assert scout.get("/c/dong-tam/scout/").url == "/scout/?lang=vi&coop=dong-tam"


def test_only_the_inference_worker_may_compile_webassembly(client):
    allowed = [
        url
        for url in kept_urls(client)
        if "wasm-unsafe" in client.get(url).get("Content-Security-Policy", "")
    ]
    assert allowed == ["/scout/inference.js"]


def test_every_sentence_that_a_script_names_is_in_the_page(client):
    words = json.loads(re.search(r'id="scout-page"[^>]*>(.*?)</script>', client.get("/scout/").text)[1])[
        "words"
    ]
    scripts = "".join(path.read_text() for path in (shell.STATIC / "scout").rglob("*.js"))
    named = set(re.findall(r'(?:say|complain)\("(\w+)"', scripts))
    assert named
    assert named - set(words) == set()


def test_the_runtime_keeps_the_address_under_which_phones_have_stored_it(client):
    url = "/static/vendor/onnxruntime-web-1.31.1/ort-wasm-simd-threaded.wasm.gzip"
    assert f'"url": "{url}"' in client.get("/scout/").text
    assert client.head(url).status_code == 200
