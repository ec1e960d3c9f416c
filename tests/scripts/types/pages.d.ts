// What the templates and the vendored libraries give to the scripts.

/** An element from a template, which the checker cannot read. The browser tests find a wrong id or tag. */
interface PageElement
  extends HTMLElement,
    Pick<HTMLInputElement, "value" | "checked" | "disabled" | "files" | "form" | "max" | "name" | "stepUp" | "select">,
    Pick<HTMLDialogElement, "open" | "close" | "showModal" | "returnValue">,
    Pick<HTMLFormElement, "action" | "submit" | "requestSubmit" | "reset">,
    Pick<HTMLTemplateElement, "content">,
    Pick<HTMLAnchorElement, "href" | "hash">,
    Pick<HTMLImageElement, "src" | "alt"> {
  readonly dataset: Record<string, string>;
  readonly elements: Record<string, PageElement>;
}

interface Document {
  getElementById(id: string): PageElement;
  getElementsByName(name: string): NodeListOf<PageElement>;
}

interface ParentNode {
  querySelector(selectors: string): PageElement;
  querySelectorAll(selectors: `canvas${string}`): NodeListOf<HTMLCanvasElement & PageElement>;
  querySelectorAll(selectors: string): NodeListOf<PageElement>;
}

interface WindowEventMap {
  "map:init": CustomEvent<{ map: L.Map }>;
  beforeinstallprompt: Event & { prompt(): Promise<void> };
}

interface ServiceWorkerRegistration {
  readonly sync?: { register(tag: string): Promise<void> };
}

declare const Chart: typeof import("chart.js").Chart;
declare const ExifReader: { load(file: ArrayBuffer, options: object): ExifTags };

interface ExifTags {
  exif?: { DateTimeOriginal?: { description: string }; GPSHPositioningError?: { value: number[] } };
  gps?: { Longitude?: number; Latitude?: number };
}
