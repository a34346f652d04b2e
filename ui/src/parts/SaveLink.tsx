import type { ComponentProps, MouseEvent } from "react";
import { request } from "../api/client";
import { framed } from "../api/frame";

async function save(url: string): Promise<void> {
  const response = await request(url);
  const name = /filename\*=UTF-8''(.+)/.exec(response.headers.get("Content-Disposition") ?? "")?.[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name ?? "") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A download. In a frame it is fetched first, since a link cannot carry the visitor's key. */
export function SaveLink({ href, onClick, ...rest }: ComponentProps<"a"> & { href: string }) {
  const click = (event: MouseEvent<HTMLAnchorElement>) => {
    onClick?.(event);
    if (!framed) return;
    event.preventDefault();
    void save(href);
  };
  return <a download href={href} onClick={click} {...rest} />;
}
