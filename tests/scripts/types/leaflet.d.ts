// What Leaflet.draw adds, and its own types leave out.
import "leaflet";

declare module "leaflet" {
  interface Polyline {
    newLatLngIntersects(point: LatLng): boolean;
    editing: Handler;
  }
}
