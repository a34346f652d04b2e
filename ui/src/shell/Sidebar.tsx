import { Moon, PanelLeft, SquarePen, Sun, Telescope } from "lucide-react";
import { route } from "../api/client";
import type { Config } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { KINDS } from "../research/kinds";
import { isActive, type RunSummary } from "../research/types";
import { switchTheme, theme } from "../state/appearance";
import { go, href, place } from "../state/place";
import { revision, useStore } from "../state/store";
import { newConversation } from "../state/thread";
import { useFetched } from "../state/useFetched";
import { TaskRunList } from "../tasks/TaskRunLinks";
import { Conversations } from "./Conversations";
import logo from "./logo.svg";

export function Brand() {
  return (
    <h1 className="brand">
      <img src={logo} alt="" /> factwalk
    </h1>
  );
}

export function Sidebar({
  config,
  drawer,
  onClose,
}: {
  config: Config;
  drawer: boolean;
  onClose: () => void;
}) {
  const dark = useStore(theme) === "dark";
  return (
    <>
      {drawer && <div className="backdrop" onClick={onClose} />}
      <nav
        className={drawer ? "sidebar drawer" : "sidebar"}
        onKeyDown={({ key }) => drawer && key === "Escape" && onClose()}
      >
        <header>
          <Brand />
          <IconButton icon={PanelLeft} label="Hide the sidebar" autoFocus={drawer} onClick={onClose} />
        </header>
        <button className="entry" onClick={newConversation}>
          <SquarePen /> New conversation
        </button>
        <button className="entry" onClick={() => go({ section: "research" })}>
          <Telescope /> New research
        </button>
        <div className="history">
          <Runs />
          <TaskRunList />
          <Conversations />
        </div>
        <footer>
          <a href="docs" target="_blank" rel="noopener">
            API
          </a>
          <small>{config.version}</small>
          <IconButton
            icon={dark ? Sun : Moon}
            label={dark ? "Light theme" : "Dark theme"}
            onClick={switchTheme}
          />
        </footer>
      </nav>
    </>
  );
}

const anyActive = (runs: RunSummary[]) => runs.some(isActive);

function Runs() {
  const here = useStore(place);
  const { data } = useFetched<RunSummary[]>(route(["runs"]), {
    version: useStore(revision),
    pollWhile: anyActive,
  });
  if (!data?.length) return null;
  return (
    <section aria-label="Research runs">
      <h2>Research</h2>
      {data.map((run) => {
        const { id, question } = run;
        const Icon = KINDS[run.kind].icon;
        return (
          <a
            key={id}
            className="entry"
            href={href({ section: "research", id })}
            title={question}
            aria-current={here.id === id}
          >
            <Icon className={isActive(run) ? "pulsing" : undefined} /> <bdi>{question}</bdi>
          </a>
        );
      })}
    </section>
  );
}
