import { useEffect, useState } from "react";
import { get, messageOf, Refusal } from "../api/client";
import { revision } from "./revision";
import { useStore } from "./store";

const POLL_MILLISECONDS = 800;
const LONGEST_WAIT = 8000;

interface Fetched<T> {
  data?: T;
  error?: string;
  reload: () => void;
}

interface Refetching<T> {
  /** Fetch again when this changes. */
  version?: unknown;
  /** Keep fetching while this holds. It must be the same function in every render. */
  pollWhile?: (data: T) => boolean;
}

/**
 * The JSON at an address. The last reply stays in view while a newer one is on its way, or fails. Unless the
 * request itself is at fault, it is tried again until the server is back.
 */
export function useFetched<T>(url: string | null, { version, pollWhile }: Refetching<T> = {}): Fetched<T> {
  const [state, setState] = useState<{ url?: string; data?: T; error?: string }>({});
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    if (url === null) return;
    const leaving = new AbortController();
    let timer: number | undefined;
    const load = async (wait = POLL_MILLISECONDS) => {
      try {
        const data = await get<T>(url, leaving.signal);
        if (leaving.signal.aborted) return;
        setState({ url, data });
        if (pollWhile?.(data)) timer = setTimeout(load, POLL_MILLISECONDS);
      } catch (error) {
        if (leaving.signal.aborted) return;
        const final = error instanceof Refusal && error.status < 429;
        setState((last) => ({
          url,
          data: last.url === url && !final ? last.data : undefined,
          error: messageOf(error),
        }));
        if (!final) timer = setTimeout(() => void load(Math.min(1.5 * wait, LONGEST_WAIT)), wait);
      }
    };
    void load();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [url, version, attempt, pollWhile]);

  return { ...(state.url === url ? state : {}), reload: () => setAttempt((count) => count + 1) };
}

/** The same, fetched again whenever something on the server has changed. */
export function useCurrent<T>(url: string | null, pollWhile?: Refetching<T>["pollWhile"]): Fetched<T> {
  return useFetched(url, { version: useStore(revision), pollWhile });
}
