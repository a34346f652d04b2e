import { type RefObject, useEffect, useEffectEvent } from "react";

/** Closes what is `open` at a click or a Tab that leaves `area`, and at Escape, which then does nothing else. */
export function useDismissal(
  area: RefObject<HTMLElement | null>,
  open: boolean,
  close: (byEscape: boolean) => void,
): void {
  const onEvent = useEffectEvent((event: Event) => {
    const key = event instanceof KeyboardEvent ? `${event.type} ${event.key}` : undefined;
    if (key === "keydown Escape") {
      event.stopPropagation();
      close(true);
    } else if ((!key || key === "keyup Tab") && !area.current?.contains(event.target as Node)) close(false);
  });
  useEffect(() => {
    if (!open) return;
    const leaving = new AbortController();
    for (const type of ["click", "keydown", "keyup"])
      addEventListener(type, (event) => onEvent(event), { capture: true, signal: leaving.signal });
    return () => leaving.abort();
  }, [open]);
}
