import { useState } from "react";
import { messageOf } from "../api/client";
import { revise } from "./revision";

/** `attempt` sees a change on the server through, and tells whether it was made. */
export function useAttempt() {
  const [{ pending, error }, setState] = useState<{ pending?: boolean; error?: string }>({});
  async function attempt(change: Promise<unknown>): Promise<boolean> {
    setState({ pending: true });
    try {
      await change;
    } catch (failure) {
      setState({ error: messageOf(failure) });
      return false;
    }
    setState({});
    revise();
    return true;
  }
  return { attempt, pending, error };
}
