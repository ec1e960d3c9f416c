// When and where a file from the gallery says that it was taken.
import "../vendor/exifreader-4.54.0/exif-reader.js";
import { ROUGH_METRES } from "./geometry.js";

/**
 * `position` is null where the file does not say. Its time is read in the phone's zone.
 * @param {File} file
 */
export async function captureOf(file) {
  /** @type {ExifTags} */
  const { exif = {}, gps = {} } = await tagsOf(file).catch(() => ({}));
  const time = exif.DateTimeOriginal?.description.replace(/^(\d+):(\d+):(\d+) /, "$1-$2-$3T");
  // Chat apps remove the time. The picture is at least as old as its file.
  const takenAt = Date.parse(time ?? "") || Math.min(file.lastModified || Infinity, Date.now());
  const [error, per] = exif.GPSHPositioningError?.value ?? [0, 1];
  // A phone that has no fix, or hides it, writes zeros.
  const { Longitude: lon, Latitude: lat } = gps;
  return { takenAt, position: lon && lat && !(error / per > ROUGH_METRES) ? { lon, lat } : null };
}

/** @param {File} file */
async function tagsOf(file) {
  return ExifReader.load(await file.arrayBuffer(), { expanded: true, includeTags: { exif: true, gps: true } });
}
