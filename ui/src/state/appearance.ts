import { mediaQuery, remembered, Store } from "./store";

export type Theme = "light" | "dark";

export const reducedMotion = mediaQuery("(prefers-reduced-motion: reduce)");
export const theme = new Store<Theme>("light");

const systemIsDark = mediaQuery("(prefers-color-scheme: dark)");
const preferred = remembered<Theme | null>("theme", null);
const systemTheme = (): Theme => (systemIsDark.get() ? "dark" : "light");

function apply(): void {
  const chosen = preferred.get() ?? systemTheme();
  document.documentElement.dataset.theme = chosen;
  theme.set(chosen);
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  const other = theme.get() === "dark" ? "light" : "dark";
  preferred.set(other === systemTheme() ? null : other);
}

systemIsDark.subscribe(apply);
preferred.subscribe(apply);
apply();
