// Plots and photos on a sheet measured in metres east and north.
import { withReach } from "../../../dashboard/static/scout/geometry.js";

const DEGREE = 111_200;
const EAST = DEGREE * Math.cos((20 * Math.PI) / 180);

export const at = (east, north, accuracy = 5) => ({ lon: 105 + east / EAST, lat: 20 + north / DEGREE, accuracy });

export function square(east, north, side) {
  const half = side / 2;
  return [-1, 1, 1, -1, -1].map((x, index) => {
    const { lon, lat } = at(east + x * half, north + [-1, -1, 1, 1, -1][index] * half);
    return [lon, lat];
  });
}

export function plot(id, east, north, side = 40, holes = []) {
  const { lon, lat } = at(east, north);
  const boundary = { type: "Polygon", coordinates: [square(east, north, side), ...holes] };
  return withReach([{ id, code: `P${id}`, field: "North", hectares: side ** 2 / 1e4, lon, lat, boundary }])[0];
}

export function photo(uuid, more) {
  const file = new Blob(["pixels"], { type: "image/jpeg" });
  const own = { uuid, user: 1, cooperative: "coop", name: "leaf.jpg", file, takenAt: 0, picked: false };
  return { ...own, plot: { id: 1 }, state: "waiting", attempts: 0, result: null, ...more };
}
