import type { Object3D } from "three";
import { isProminent, radiusOf } from "./looks";
import type { Palette } from "./palette";
import type { SceneNode } from "./scene";

export type Light = "lit" | "dim" | undefined;

interface Props {
  node: SceneNode;
  light: Light;
  selected: boolean;
  palette: Palette;
  dots: Map<string, Object3D>;
}

/** A node, as discs on top of each other. The roles differ in shape as well as in colour. */
export function Dot({ node, light, selected, palette, dots }: Props) {
  const { role, hub, square } = node;
  const radius = radiusOf(node);
  const hollow = hub ? !isProminent(role) : role === "offered" || role === "discarded";
  const discs: [radius: number, strength: number][] = [];
  if (selected) discs.push([radius + 8, 1], [radius + 6.5, 0]);
  if (light === "lit" || role === "answer" || role === "seed") discs.push([radius + 5.5, 0.2]);
  discs.push([radius, 1]);
  if (hollow) discs.push([radius - 1.5, hub ? 0.12 : 0]);
  if (role === "seed") discs.push([radius * 0.38, 0]);

  return (
    <group
      ref={(group) => {
        if (group) dots.set(node.id, group);
        return () => void dots.delete(node.id);
      }}
    >
      {discs.map(([size, strength], index) => (
        <mesh key={index} position-z={3 + index} renderOrder={2 + index} scale={size}>
          {square ? <planeGeometry args={[1.8, 1.8]} /> : <circleGeometry args={[1, 40]} />}
          <meshBasicMaterial transparent color={palette.of(role, strength * (light === "dim" ? 0.3 : 1))} />
        </mesh>
      ))}
    </group>
  );
}
