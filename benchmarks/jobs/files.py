"""A made-up file of each kind that can be imported. With `revised`, every record in it has changed."""

import json
import math
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

CORNERS = 8


class File(NamedTuple):
    name: str
    content: bytes
    rows: int


def plots(count: int, revised: bool = False) -> File:
    features, radius = [], 0.0003 if revised else 0.00028
    for n in range(count):
        lon, lat = 105.7 + n % 70 * 0.0007, 20.9 + n // 70 * 0.0007
        angles = [math.tau * corner / CORNERS for corner in (*range(CORNERS), 0)]
        ring = [[round(lon + radius * math.cos(a), 7), round(lat + radius * math.sin(a), 7)] for a in angles]
        outline = {"type": "Polygon", "coordinates": [ring]}
        columns = {"name": f"P{n}", "field": f"Field {n // 100}"}
        features.append({"type": "Feature", "properties": columns, "geometry": outline})
    content = json.dumps({"type": "FeatureCollection", "features": features})
    return File("plots.geojson", content.encode(), count)


def seasons(plots: int, revised: bool = False) -> File:
    sown, variety = _today() - timedelta(days=80), "TBR225" if revised else "BC15"
    return _csv("Thửa,Giống,Ngày gieo", (f"P{n},{variety},{sown}" for n in range(plots)))


def nodes(plots: int, revised: bool = False) -> File:
    lines = (f"N{n},P{n},091{4 + revised}{n:06}" for n in range(plots * 18 // 100))
    return _csv("Camera,Plot,SIM number", lines)


def farmers(plots: int, revised: bool = False, count: int | None = None) -> File:
    hamlet = ",Thôn 1" * revised
    lines = (
        f'Nguyễn Văn {n},0913{n:06},"P{n % plots}, P{(n + 1) % plots}",có{hamlet}'
        for n in range(count or 4 * plots)
    )
    return _csv("Họ tên,SĐT,Thửa,Đồng ý" + ",Thôn" * revised, lines)


def surveys(plots: int, revised: bool = False) -> File:
    """One plot in ten, on four days, at ten points."""
    lines = (
        f"P{n},{_today() - timedelta(days=ago)},tillering,leaf blast,30,{(n + point) % 5 + revised}"
        for ago in (22, 15, 8, 1)
        for n in range(0, plots, 10)
        for point in range(10)
    )
    return _csv("plot,date,stage,pest,examined,affected", lines)


def weather(plots: int, revised: bool = False) -> File:
    """A reading every ten minutes, for a year beside 5,000 plots."""
    days = max(1, plots * 365 // 5000)
    first = datetime.combine(_today() - timedelta(days=days + 1), datetime.min.time())
    lines = (
        f"{first + timedelta(minutes=10 * n):%Y-%m-%d %H:%M},{24 + revised + n % 7},{80 + n % 15},0"
        for n in range(days * 144)
    )
    return _csv("Date,Temperature (°C),Humidity (%),Rain (mm)", lines)


def _today() -> date:
    return datetime.now(UTC).date()


def _csv(headings: str, given: Iterable[str]) -> File:
    lines = list(given)
    return File("list.csv", "\n".join([headings, *lines, ""]).encode(), len(lines))


# By the keys of settings.IMPORTERS, each after those that it needs.
KINDS: dict[str, Callable[..., File]] = {
    make.__name__: make for make in (plots, seasons, nodes, farmers, surveys, weather)
}
