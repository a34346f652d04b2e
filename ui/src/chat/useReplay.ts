import { useEffect, useMemo, useState } from "react";
import { rewound, type Turn } from "../state/turn";

const STEP_MILLISECONDS = 900;

/** The turns, with the one that is being replayed wound back to the step that it has reached. */
export function useReplay(turns: Turn[]) {
  const [at, setAt] = useState<{ key: string; count: number }>();
  const steps = turns.find(({ key }) => key === at?.key)?.steps;
  // Prompts change nothing in the picture.
  const next =
    steps?.findIndex(({ event }, index) => index >= (at?.count ?? 0) && event !== "prompted") ?? -1;

  useEffect(() => {
    if (!at) return;
    const timer = setTimeout(
      () => setAt(next >= 0 ? { ...at, count: next + 1 } : undefined),
      STEP_MILLISECONDS,
    );
    return () => clearTimeout(timer);
  }, [at, next]);

  const shown = useMemo(
    () => turns.map((turn) => (turn.key === at?.key ? rewound(turn, at.count) : turn)),
    [turns, at],
  );
  return { shown, replaying: at?.key, replay: (key?: string) => setAt(key ? { key, count: 1 } : undefined) };
}
