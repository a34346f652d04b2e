import type { Choices, Config } from "../api/types";
import { remembered, useStore } from "./store";

const changed = remembered<Partial<Choices>>("choices", {});
export const showPrompts = remembered("prompts", false);

export function choose(change: Partial<Choices>): void {
  changed.set({ ...changed.get(), ...change });
}

/** Back to the server's settings, on the same graph. */
export function resetChoices(): void {
  changed.set({ graph: changed.get().graph });
  showPrompts.set(false);
}

/** The user's settings where this server allows them, and otherwise the server's own. */
export function useChoices(config: Config): Choices {
  const { defaults, graphs, models, methods, limits, strict_locked } = config;
  const wanted = useStore(changed);
  if (config.visitor) return defaults;
  return {
    graph: graphs.find(({ id, served }) => served && id === wanted.graph)?.id ?? defaults.graph,
    model: models.find(({ id }) => id === wanted.model)?.id ?? defaults.model,
    method: methods.find((method) => method === wanted.method) ?? defaults.method,
    depth: Math.min(wanted.depth ?? defaults.depth, limits.depth),
    width: Math.min(wanted.width ?? defaults.width, limits.width),
    strict: strict_locked || (wanted.strict ?? defaults.strict),
  };
}
