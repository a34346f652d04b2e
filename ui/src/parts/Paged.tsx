import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "./IconButton";
import { number } from "./words";

interface Props<T> {
  items: T[];
  size: number;
  /** What the items are, in the plural. */
  what: string;
  children: (shown: T[], first: number) => ReactNode;
}

export function Paged<T>({ items, size, what, children }: Props<T>) {
  const [wanted, setFirst] = useState(0);
  const first = wanted < items.length ? wanted : 0;
  const end = Math.min(first + size, items.length);
  return (
    <>
      {children(items.slice(first, end), first)}
      {items.length > size && (
        <div className="pager">
          <span aria-live="polite">{`${number(first + 1)}–${number(end)} of ${number(items.length)}`}</span>
          <IconButton
            icon={ChevronLeft}
            label={`Previous ${what}`}
            disabled={first === 0}
            onClick={() => setFirst(first - size)}
          />
          <IconButton
            icon={ChevronRight}
            label={`Next ${what}`}
            disabled={end === items.length}
            onClick={() => setFirst(end)}
          />
        </div>
      )}
    </>
  );
}
