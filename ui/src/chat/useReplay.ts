import { useEffect, useMemo, useState } from "react";
import { rewound, type Turn } from "../state/turn";

const STEP_MILLISECONDS = 900;

/** The turns, with the one that is being replayed wound back to the step that it has reached. */
export function useReplay(turns: Turn[]) {
  const [at, setAt] = useState<{ key: string; count: number }>();
  const total = turns.find(({ key }) => key === at?.key)?.steps.length ?? 0;

  useEffect(() => {
    if (!at) return;
    const timer = setTimeout(
      () => setAt(at.count < total ? { ...at, count: at.count + 1 } : undefined),
      STEP_MILLISECONDS,
    );
    return () => clearTimeout(timer);
  }, [at, total]);

  const shown = useMemo(
    () => turns.map((turn) => (turn.key === at?.key ? rewound(turn, at.count) : turn)),
    [turns, at],
  );
  return { shown, replay: (key?: string) => setAt(key ? { key, count: 1 } : undefined) };
}
