import { number } from "../parts/words";
import type { SceneProps } from "./Canvas";
import { ROLES, type Role } from "./scene";

/** The scene as text: for browsers without WebGL, and for those who prefer it. */
export function SceneList({
  scene,
  lit,
  singledOut,
  onSelect,
  names,
}: SceneProps & { names: Partial<Record<Role, string>> }) {
  const edges = [...scene.edges.values()];
  const joined = new Set(edges.flatMap(({ source, target }) => [source, target]));
  const name = (id: string) => {
    const node = scene.nodes.get(id);
    return (
      node && (
        <button className="link" data-role={node.role} onClick={() => onSelect(node)}>
          <bdi>{node.hub ? `${number(node.hub.count)} × ${node.label}` : node.label}</bdi>
          {singledOut?.has(id) && <b>: {singledOut.get(id)}</b>}
        </button>
      )
    );
  };
  const rowsOf = (role: Role) => [
    ...[...scene.nodes.values()]
      .filter((node) => node.role === role && (role === "seed" || role === "answer" || !joined.has(node.id)))
      .map(({ id }) => ({ id, content: name(id) })),
    ...edges
      .filter((edge) => edge.role === role)
      .map(({ id, source, target, relations, directed }) => ({
        id,
        content: (
          <>
            {name(source)}{" "}
            <span className="relation">
              <bdi>{relations.join(", ")}</bdi> {directed ? "→" : "—"}
            </span>{" "}
            {name(target)}
          </>
        ),
      })),
  ];
  return (
    <div className="scene-list">
      {ROLES.map((role) => ({ role, rows: rowsOf(role) }))
        .filter(({ rows }) => rows.length)
        .map(({ role, rows }) => (
          <section key={role} aria-label={names[role]}>
            {names[role] && (
              <h3>
                <i className="mark" data-role={role} /> {names[role]}
              </h3>
            )}
            <ul>
              {rows.map(({ id, content }) => (
                <li key={id} data-light={lit.has(id) ? "lit" : undefined}>
                  {content}
                </li>
              ))}
            </ul>
          </section>
        ))}
    </div>
  );
}
