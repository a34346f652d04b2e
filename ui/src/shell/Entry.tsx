import { Download, Ellipsis, Pencil, Trash2 } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, type ReactNode, useRef, useState } from "react";
import { send } from "../api/client";
import { Failure } from "../parts/Failure";
import { IconButton } from "../parts/IconButton";
import { say } from "../parts/phrases";
import { SaveLink } from "../parts/SaveLink";
import { useDismissal } from "../parts/useDismissal";
import { go, href, type Place, place } from "../state/place";
import { useStore } from "../state/store";
import { useAttempt } from "../state/useAttempt";

interface Props {
  to: Place;
  title: string;
  icon?: ReactNode;
  /** What the menu's button is called. */
  menu: string;
  /** Its route. */
  url: string;
  renamable?: boolean;
  deletable?: boolean;
  exports?: { name: string; url: string }[];
}

/** A line of the sidebar, with a menu of what can be done to it. */
export function Entry({ to, title, icon, menu, url, renamable = true, deletable = true, exports }: Props) {
  const here = useStore(place);
  const current = here.section === to.section && here.id === to.id;
  const [mode, setMode] = useState<"menu" | "renaming" | "deleting">();
  const { attempt, error } = useAttempt();
  const [area, opener] = [useRef<HTMLLIElement>(null), useRef<HTMLButtonElement>(null)];
  const close = (keepFocus = true) => {
    setMode(undefined);
    if (keepFocus) opener.current?.focus();
  };
  useDismissal(area, mode === "menu" || mode === "deleting", close);

  const rename = (wanted: string) => {
    if (wanted.trim() && wanted !== title) void attempt(send("PATCH", url, { title: wanted }));
    setMode(undefined);
  };
  const onTitleKey = (event: KeyboardEvent<HTMLInputElement>) => {
    if (event.nativeEvent.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") event.currentTarget.value = title;
    close();
  };
  const remove = async () => {
    const next = area.current?.closest("nav")?.querySelector<HTMLElement>(":scope > .entry");
    close();
    const leave = () => current && go({ section: "chat" }, "replaceState");
    if (await attempt(send("DELETE", url).then(leave))) next?.focus();
  };
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    close(false);
    go(to, current ? "replaceState" : "pushState");
  };

  return (
    <li className="listed" ref={area}>
      {mode === "renaming" ? (
        <input
          aria-label={say("Title")}
          autoFocus
          maxLength={200}
          defaultValue={title}
          onFocus={(event) => event.target.select()}
          onBlur={(event) => rename(event.target.value)}
          onKeyDown={onTitleKey}
        />
      ) : (
        <a className="entry" href={href(to)} title={title} aria-current={current} onClick={follow}>
          {icon} <bdi>{title}</bdi>
        </a>
      )}
      <IconButton
        ref={opener}
        icon={Ellipsis}
        label={menu}
        aria-expanded={!!mode}
        onClick={() => setMode(mode ? undefined : "menu")}
      />
      {mode === "menu" && (
        <div className="menu">
          {renamable && (
            <button className="entry" onClick={() => setMode("renaming")}>
              <Pencil /> {say("Rename")}
            </button>
          )}
          {exports?.map(({ name, url }) => (
            <SaveLink key={name} className="entry" href={url} onClick={() => close()}>
              <Download /> {say("Export as {}", name)}
            </SaveLink>
          ))}
          {deletable && (
            <button className="entry danger" onClick={() => setMode("deleting")}>
              <Trash2 /> {say("Delete")}
            </button>
          )}
        </div>
      )}
      {mode === "deleting" && (
        <div className="menu">
          {to.section !== "chat" && <small>The conversations about it go too.</small>}
          <button className="entry" autoFocus onClick={() => close()}>
            {say("Keep it")}
          </button>
          <button className="entry danger" onClick={remove}>
            {say("Delete for good")}
          </button>
        </div>
      )}
      {error && <Failure message={error} />}
    </li>
  );
}
