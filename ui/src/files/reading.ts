import { events, messageOf, route } from "../api/client";
import type { JobEvent, Progress, Upload } from "../api/types";
import { go, place } from "../state/place";
import { revise } from "../state/revision";
import { Store } from "../state/store";

interface Reading {
  /** The last that were dropped. They can be read again with other options. */
  files: File[];
  progress?: Progress;
  error?: string;
}

/** It goes on while the user looks at something else. */
export const reading = new Store<Reading>({ files: [] });
/** How files are read, by the names of `import`'s flags. */
export const options = new Store({ dates: "", decimal: "", encoding: "", map: "" });
let stopping = new AbortController();

export function stopReading(): void {
  stopping.abort();
}

export async function read(files: File[]): Promise<void> {
  go({ section: "files" });
  if (!files.length || reading.get().progress) return;
  const { signal } = (stopping = new AbortController());
  const form = new FormData();
  for (const file of files) form.append("files", file);
  for (const [name, value] of Object.entries(options.get())) form.append(name, value);
  const waiting = (task: string) =>
    reading.set({ files, progress: { task, done: 0, total: null, unit: "" } });

  waiting("Sending the files");
  let error = "The connection was lost, so nothing was kept.";
  try {
    for await (const event of events<JobEvent<Upload>>(route(["uploads"]), form, signal)) {
      if (event.event === "progress") reading.set({ files, progress: event });
      else if (event.event === "queued")
        waiting(event.position ? "Waiting for other files" : "Reading the files");
      else if (event.event === "error") error = event.message;
      else {
        reading.set({ files: [] });
        revise();
        if (place.get().section === "files") go({ section: "files", id: event.id }, "replaceState");
        return;
      }
    }
  } catch (failure) {
    error = messageOf(failure);
  }
  reading.set({ files, error: signal.aborted ? undefined : error });
}
