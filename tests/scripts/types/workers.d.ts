// The service worker shares its modules with the page, and one check cannot load both of their libraries.
interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

interface WindowEventMap extends Record<"install" | "activate" | "fetch" | "sync", WorkerEvent> {}

interface Window {
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
}
