import { get, route } from "../api/client";
import { Store } from "./store";

/** Counts changes to what the server keeps, so that it is fetched again. */
export const revision = new Store(0);

const refresh = () => revision.set(revision.get() + 1);
let otherTabs: BroadcastChannel | undefined;
try {
  otherTabs = new BroadcastChannel("factwalk");
  otherTabs.addEventListener("message", refresh);
} catch {
  // A browser may deny it wherever it denies storage. `watchServer` then does alone.
}
// Runs are also started elsewhere, so look again whenever the user comes back.
addEventListener("focus", refresh);

/** To be called after each change. */
export function revise(): void {
  refresh();
  otherTabs?.postMessage(null);
}

/** Notices what other browsers and programs do to the conversations, and a server that is back. */
export function watchServer(milliseconds: number): () => void {
  let last: string | undefined;
  const timer = setInterval(async () => {
    if (document.hidden) return;
    const now = await get(route(["conversations"], { limit: 50 })).then(JSON.stringify, () => undefined);
    if (now && now !== last) refresh();
    last = now;
  }, milliseconds);
  return () => clearInterval(timer);
}
