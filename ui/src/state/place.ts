import { Store } from "./store";

/** What the page shows. It is kept in the address, so reloading and the back button work. */
export interface Place {
  section: "chat" | "research" | "tasks";
  id?: string;
}

function read(): Place {
  const [, section, id] = /^#\/(chat|research|tasks)(?:\/([\w-]+))?$/.exec(location.hash) ?? [];
  return { section: section === "research" || section === "tasks" ? section : "chat", id };
}

export const place = new Store(read());
addEventListener("hashchange", () => place.set(read()));

export function href({ section, id }: Place): string {
  return id ? `#/${section}/${id}` : `#/${section}`;
}

export function go(to: Place, how: "pushState" | "replaceState" = "pushState"): void {
  history[how](null, "", href(to));
  place.set(to);
}
