import { useEffect, useState } from "react";
import { get, messageOf } from "../api/client";

const POLL_MILLISECONDS = 800;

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

/** The JSON at an address. The last reply stays in view while a newer one is on its way, or fails. */
export function useFetched<T>(url: string | null, { version, pollWhile }: Refetching<T> = {}): Fetched<T> {
  const [state, setState] = useState<{ url?: string; data?: T; error?: string }>({});
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    if (url === null) return;
    const leaving = new AbortController();
    let timer: number | undefined;
    const load = async () => {
      try {
        const data = await get<T>(url, leaving.signal);
        if (leaving.signal.aborted) return;
        setState({ url, data });
        if (pollWhile?.(data)) timer = setTimeout(load, POLL_MILLISECONDS);
      } catch (error) {
        if (leaving.signal.aborted) return;
        setState((last) => ({
          url,
          data: last.url === url ? last.data : undefined,
          error: messageOf(error),
        }));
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
