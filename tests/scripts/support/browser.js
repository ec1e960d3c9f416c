// What the scripts' logic needs of a browser, in Node.
import "fake-indexeddb/auto";
import { register } from "node:module";

register("./static.js", import.meta.url);
globalThis.navigator ??= {};
