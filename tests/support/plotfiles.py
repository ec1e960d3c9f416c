"""Files of plots in each format, and drawing one in the browser."""

import io
import json
import zipfile

import numpy as np
import shapely


def ring(west, south, size):
    return [[west + x * size, south + y * size] for x, y in [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]]


def square(place=0, size=0.001):
    """About 1.15 ha. Each `place` lies clear of the one before."""
    return {"type": "Polygon", "coordinates": [ring(105.7 + place * 0.002, 20.9, size)]}


TWO_PARTS_AND_A_HOLE = {
    "type": "MultiPolygon",
    "coordinates": [
        [ring(105.7, 20.9, 0.001), ring(105.7002, 20.9002, 0.0005)],
        [ring(105.702, 20.9, 0.001)],
    ],
}


def geojson(shapes, **members):
    """`shapes` maps each name to its geometry."""
    features = [{"type": "Feature", "properties": {"name": n}, "geometry": g} for n, g in shapes.items()]
    return json.dumps({"type": "FeatureCollection", "features": features, **members}).encode()


def write_with_gdal(path, rows, crs="EPSG:32648", corner=(572_800, 2_311_300), **options):
    """One square of 100 m for each row of columns, eastwards from the corner."""
    import pyogrio.raw

    x, y = corner
    boxes = [shapely.box(x + 200 * n, y, x + 200 * n + 100, y + 100) for n in range(len(rows))]
    names = list(rows[0])
    values = [np.array([row[name] for row in rows], dtype=object) for name in names]
    pyogrio.raw.write(path, shapely.to_wkb(boxes), values, names, crs=crs, geometry_type="Polygon", **options)


def shapefile(folder, rows, **options):
    """The content of each of its files, by name."""
    write_with_gdal(folder / "thua.shp", rows, **options)
    return {path.name: path.read_bytes() for path in folder.glob("thua.*")}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def draw_square(page, position, pixels=100):
    """On the "Draw a plot" page, draws around `position`, which is "latitude, longitude"."""
    page.get_by_text("Move the map to the plot").wait_for()
    page.get_by_label("Latitude, longitude").fill(position)
    page.get_by_role("button", name="Go there").click()
    page.get_by_role("button", name="Draw the outline").click()
    box = page.locator("#map").bounding_box()
    for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]:
        corner = {"x": (box["width"] + x * pixels) / 2, "y": (box["height"] + y * pixels) / 2}
        page.locator("#map").click(position=corner)
    page.get_by_role("button", name="Close the outline").click()
    page.get_by_role("button", name="Draw it again").wait_for()
