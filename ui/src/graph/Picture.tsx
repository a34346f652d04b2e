import { List, Waypoints } from "lucide-react";
import { lazy, type ReactNode, Suspense, useCallback, useState } from "react";
import { Fallback } from "../parts/Fallback";
import { IconButton } from "../parts/IconButton";
import { remembered, useStore } from "../state/store";
import type { SceneProps } from "./Canvas";
import { ROLES, type Role } from "./scene";
import { SceneList } from "./SceneList";

const Canvas = lazy(() => import("./Canvas"));
const prefersList = remembered("list", false);

let webGL: boolean | undefined;
function hasWebGL(): boolean {
  if (webGL === undefined) {
    const context = document.createElement("canvas").getContext("webgl2");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    webGL = !!context;
  }
  return webGL;
}

interface Props extends SceneProps {
  title: ReactNode;
  /** What each role is called in the legend. */
  names: Partial<Record<Role, string>>;
  /** What to say where there is nothing to draw. */
  empty: string;
  tools?: ReactNode;
}

/** A scene on the canvas or as a list, with its title and legend. */
export function Picture({ title, names, empty, tools, ...view }: Props) {
  const asList = useStore(prefersList) || !hasWebGL();
  const [aspect, setAspect] = useState<number>();
  const measure = useCallback((element: HTMLDivElement) => {
    const observer = new ResizeObserver(() => {
      const now = element.clientWidth / element.clientHeight;
      // Small changes of shape leave the layout alone.
      if (Number.isFinite(now) && now > 0)
        setAspect((last) => (last && Math.abs(Math.log(now / last)) < 0.25 ? last : now));
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const used = new Set([...view.scene.nodes.values(), ...view.scene.edges.values()].map(({ role }) => role));
  const list = <SceneList {...view} names={names} />;

  return (
    <div className="picture" data-list={asList || undefined} ref={measure}>
      <header>
        <h2>{typeof title === "string" ? <span>{title}</span> : title}</h2>
        {tools}
        {hasWebGL() && (
          <IconButton
            icon={asList ? Waypoints : List}
            label={asList ? "Show as a picture" : "Show as a list"}
            onClick={() => prefersList.set(!asList)}
          />
        )}
      </header>
      {asList ? (
        list
      ) : (
        <Fallback instead={list}>
          <Suspense>{aspect && <Canvas {...view} aspect={aspect} />}</Suspense>
          <ul className="legend" aria-label="Legend">
            {ROLES.filter((role) => used.has(role) && names[role]).map((role) => (
              <li key={role}>
                <i className="mark" data-role={role} /> {names[role]}
              </li>
            ))}
          </ul>
        </Fallback>
      )}
      {!used.size && <p className="nothing">{empty}</p>}
    </div>
  );
}
