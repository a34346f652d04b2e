import { X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../parts/IconButton";

interface Props {
  title: string;
  tags?: string[];
  onClose: () => void;
  children: ReactNode;
}

/** When it closes, the focus goes back to where it came from, or else to what it was opened beside. */
function borrowFocus(sheet: HTMLElement): () => void {
  const opener = document.activeElement;
  sheet.focus({ preventScroll: true });
  return () => {
    if (document.activeElement !== document.body && !sheet.contains(document.activeElement)) return;
    const usable = opener instanceof HTMLElement && opener !== document.body && opener.isConnected;
    (usable ? opener : sheet.previousElementSibling?.querySelector("button"))?.focus({ preventScroll: true });
  };
}

/** The details of what was clicked, under the picture. */
export function Sheet({ title, tags = [], onClose, children }: Props) {
  return (
    <section
      className="sheet"
      aria-label="Details"
      tabIndex={-1}
      ref={borrowFocus}
      onKeyDown={(event) => {
        if (event.key !== "Escape") return;
        event.stopPropagation();
        onClose();
      }}
    >
      <header>
        <h3 dir="auto">{title}</h3>
        {tags.map((tag) => (
          <span className="tag" key={tag}>
            {tag}
          </span>
        ))}
        <IconButton icon={X} label="Close the details" onClick={onClose} />
      </header>
      <div className="sheet-body">{children}</div>
    </section>
  );
}
