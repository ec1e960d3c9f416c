// When and where a file from the gallery says that it was taken.
import "../vendor/exifreader-4.54.0/exif-reader.js";
import { ROUGH_METRES } from "./geometry.js";

/**
 * `takenAt` is 0 and `position` null where the file does not say. Its time is read in the phone's zone.
 * @param {File} file
 */
export async function captureOf(file) {
  /** @type {ExifTags} */
  const { exif = {}, gps = {} } = await tagsOf(file).catch(() => ({}));
  const time = exif.DateTimeOriginal?.description.replace(/^(\d+):(\d+):(\d+) /, "$1-$2-$3T");
  const takenAt = Date.parse(time ?? "") || 0; // the file's own date is often that of its download
  const [error, per] = exif.GPSHPositioningError?.value ?? [0, 1];
  // A phone that has no fix, or hides it, writes zeros.
  const { Longitude: lon, Latitude: lat } = gps;
  return { takenAt, position: lon && lat && !(error / per > ROUGH_METRES) ? { lon, lat } : null };
}

/** @param {File} file */
async function tagsOf(file) {
  return ExifReader.load(await file.arrayBuffer(), { expanded: true, includeTags: { exif: true, gps: true } });
}
