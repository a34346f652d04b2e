import { X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../parts/IconButton";

interface Props {
  title: string;
  tags?: string[];
  onClose: () => void;
  children: ReactNode;
}

const takeFocus = (element: HTMLElement | null) => element?.focus({ preventScroll: true });

/** The details of what was clicked, under the picture. */
export function Sheet({ title, tags = [], onClose, children }: Props) {
  return (
    <section
      className="sheet"
      aria-label="Details"
      tabIndex={-1}
      ref={takeFocus}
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
