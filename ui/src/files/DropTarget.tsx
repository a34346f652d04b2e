import { FileUp } from "lucide-react";
import { useEffect, useState } from "react";
import { read } from "./reading";

/** A folder stands for the files in it, at any depth, but for hidden ones. */
async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((...ends) => (entry as FileSystemFileEntry).file(...ends))];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (!batch.length) return files;
    for (const inner of batch) files.push(...(await filesIn(inner)));
  }
}

async function dropped({ items }: DataTransfer): Promise<File[]> {
  const each = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(each)).flat();
}

/** Takes files that are dropped anywhere on the page. */
export function DropTarget() {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const leaving = new AbortController();
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover" || !!event.relatedTarget);
      if (event.type === "drop") void dropped(event.dataTransfer).then(read);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, onDrag, { signal: leaving.signal });
    return () => leaving.abort();
  }, []);
  return (
    over && (
      <p className="drop-target">
        <FileUp /> Drop the files to ask about them
      </p>
    )
  );
}
