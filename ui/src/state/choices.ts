import type { Choices, Config } from "../api/types";
import { remembered, useStore } from "./store";

const changed = remembered<Partial<Choices>>("choices", {});

export function choose(change: Partial<Choices>): void {
  changed.set({ ...changed.get(), ...change });
}

/** Back to the server's settings, on the same graph. */
export function resetChoices(): void {
  changed.set({ graph: changed.get().graph });
}

/** The user's settings where this server allows them, and otherwise the server's own. */
export function useChoices({ defaults, graphs, models, methods, limits, strict_locked }: Config): Choices {
  const wanted = useStore(changed);
  return {
    graph: graphs.find(({ id }) => id === wanted.graph)?.id ?? defaults.graph,
    model: models.find(({ id }) => id === wanted.model)?.id ?? defaults.model,
    method: methods.find((method) => method === wanted.method) ?? defaults.method,
    depth: Math.min(wanted.depth ?? defaults.depth, limits.depth),
    width: Math.min(wanted.width ?? defaults.width, limits.width),
    strict: strict_locked || (wanted.strict ?? defaults.strict),
  };
}
