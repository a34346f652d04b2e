import { useSyncExternalStore } from "react";

/** A value that lives outside React, and so outlasts the components that show it. */
export class Store<T> {
  private listeners = new Set<() => void>();

  constructor(private value: T) {}

  get = (): T => this.value;

  set(value: T): void {
    this.value = value;
    this.listeners.forEach((listener) => listener());
  }

  subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}

/** A store that the browser remembers, where it allows that. */
export function remembered<T>(
  key: string,
  initial: T,
  storage: "localStorage" | "sessionStorage" = "localStorage",
): Store<T> {
  const store = new Store(initial);
  const quietly = (access: () => void) => {
    try {
      access();
    } catch {
      // Storage is switched off, full or damaged. The value then lasts until the page is closed.
    }
  };
  quietly(() =>
    store.set((JSON.parse(window[storage].getItem(`factwalk.${key}`) ?? "null") as T) ?? initial),
  );
  store.subscribe(() =>
    quietly(() => window[storage].setItem(`factwalk.${key}`, JSON.stringify(store.get()))),
  );
  return store;
}

export function mediaQuery(query: string): Store<boolean> {
  const list = matchMedia(query);
  const store = new Store(list.matches);
  list.addEventListener("change", () => store.set(list.matches));
  return store;
}
