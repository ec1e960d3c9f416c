"""A loopback stand-in for Open-Meteo's forecast API."""

import json
import threading
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit
from zoneinfo import ZoneInfo

WEATHER = {
    "temperature_2m_mean": 31.0,
    "relative_humidity_2m_mean": 83,
    "relative_humidity_2m_max": 97,
    "precipitation_sum": 12.5,
}


class OpenMeteoStandIn(HTTPServer):
    """Use as a context manager. Every day has `WEATHER`, but the last, which has none yet."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.queries = []
        self.fault = None  # or (status, body)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.queries.append(query)
        status, body = self.server.fault or (
            (200, _forecast(query)) if url.path == "/v1/forecast" else (404, "")
        )
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


def _forecast(query):
    today = datetime.now(ZoneInfo(query["timezone"])).date()
    days = [
        str(today + timedelta(days=n)) for n in range(-int(query["past_days"]), int(query["forecast_days"]))
    ]
    daily = {name: [WEATHER[name]] * (len(days) - 1) + [None] for name in query["daily"].split(",")}
    return json.dumps({"daily": {"time": days, **daily}})
