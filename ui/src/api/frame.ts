/** The page as the chat window on another site, where it may have neither cookies nor storage. */
export const framed = location.pathname.endsWith("/window");

/** That site's script keeps the key that says whose the conversations are. */
export const visitorKey = framed
  ? (/^#key=(\w+)$/.exec(location.hash)?.[1] ?? crypto.getRandomValues(new Uint32Array(8)).join("x"))
  : undefined;

export function tellSite(what: "ready" | "close"): void {
  parent.postMessage(`factwalk:${what}`, "*");
}
