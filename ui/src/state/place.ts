import { framed } from "../api/frame";
import { Store } from "./store";

const SECTIONS = ["chat", "research", "tasks", "files", "review"] as const;

/** What the page shows. It is kept in the address, so reloading and the back button work. */
export interface Place {
  section: (typeof SECTIONS)[number];
  id?: string;
}

function read(): Place {
  const [, name, id] = /^#\/(\w+)(?:\/([\w-]+))?$/.exec(location.hash) ?? [];
  const section = SECTIONS.find((one) => one === name);
  return section ? { section, id } : { section: "chat" };
}

export const place = new Store(read());
addEventListener("hashchange", () => place.set(read()));

export function href({ section, id }: Place): string {
  return id ? `#/${section}/${id}` : `#/${section}`;
}

export function go(to: Place, how: "pushState" | "replaceState" = "pushState"): void {
  // A frame shares its history with the site around it.
  if (!framed) history[how](null, "", href(to));
  place.set(to);
}
