import { Info } from "lucide-react";

export function Notes({ notes }: { notes: string[] }) {
  if (!notes.length) return null;
  return (
    <ul className="notes" aria-label="Notes">
      {notes.map((note, index) => (
        <li key={index}>
          <Info />
          <span dir="auto">{note}</span>
        </li>
      ))}
    </ul>
  );
}
