import { useFrame, useThree } from "@react-three/fiber";
import { Maximize, Minus, Plus } from "lucide-react";
import { memo, type RefObject, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { GraphCanvas, type GraphCanvasRef, type GraphEdge, type NodeRendererProps } from "reagraph";
import { IconButton } from "../parts/IconButton";
import { reducedMotion, theme } from "../state/appearance";
import { useStore } from "../state/store";
import { Dot, type Light } from "./Dot";
import { LabelLayer } from "./LabelLayer";
import { Layout } from "./layout";
import { radiusOf, ZOOM } from "./looks";
import { type Palette, readPalette } from "./palette";
import { around, prominence, type Scene, type SceneEdge, type SceneNode } from "./scene";
import { Stage } from "./stage";

export interface SceneProps {
  scene: Scene;
  /** The nodes and edges that the user points at from outside the picture. */
  lit: Set<string>;
  /** The member that the user points at, by its hub. It takes the place of the hub's label. */
  singledOut?: Map<string, string>;
  selected?: string;
  /** Keep all of it in view, even where that leaves no room for some labels. */
  whole?: boolean;
  onSelect: (node?: SceneNode) => void;
}

// Reagraph's own layouts start afresh with every change. This one reads the place that each node carries.
const PLACED = {
  getNodePosition: (id: string, { graph }: { graph: ReturnType<GraphCanvasRef["getGraph"]> }) => ({
    ...graph.getNodeAttribute(id, "data").place,
    z: 1,
  }),
};
const DASHES: [number, number] = [4, 4];
/** The end of a drag is reported as a click too. */
const DRAG_PIXELS = 5;
const GL_OPTIONS = {};

function drawnEdge(
  { id, source, target, role, directed }: SceneEdge,
  light: Light,
  palette: Palette,
): GraphEdge {
  const faint = role === "offered" || role === "discarded";
  const strength =
    light === "lit" ? 1 : (role === "path" ? 1 : faint ? 0.6 : 0.7) * (light === "dim" ? 0.3 : 1);
  // Without animation, Reagraph caches an edge's colour under its ends and size. So each colour has its own size.
  const salt = strength / 100 + prominence(role) / 1e4 + (palette.theme === "dark" ? 1e-5 : 0);
  return {
    id,
    source,
    target,
    size: (role === "path" ? 2.6 : 1.4) + (light === "lit" ? 0.8 : 0) + salt,
    fill: palette.of(role, strength),
    dashed: role === "discarded",
    dashArray: DASHES,
    arrowPlacement: directed && (!faint || light === "lit") ? "end" : "none",
  };
}

export default memo(Canvas);

function Canvas({
  scene,
  lit,
  singledOut,
  selected,
  whole,
  onSelect,
  aspect,
}: SceneProps & { aspect: number }) {
  const canvas = useRef<GraphCanvasRef>(null);
  const layer = useRef<HTMLDivElement>(null);
  const [stage] = useState(() => new Stage());
  const [layout] = useState(() => new Layout());
  const [hovered, setHovered] = useState<string>();
  const animated = !useStore(reducedMotion);
  const themeName = useStore(theme);
  const palette = useMemo(() => readPalette(themeName), [themeName]);
  const places = useMemo(() => layout.arrange(scene, aspect), [layout, scene, aspect]);

  const lightOf = useMemo(() => {
    const shining = hovered && scene.nodes.has(hovered) ? around(scene, hovered) : lit;
    return (id: string): Light => (shining.has(id) ? "lit" : shining.size ? "dim" : undefined);
  }, [scene, hovered, lit]);
  const nodes = useMemo(
    () =>
      [...scene.nodes.values()].map((node) => ({
        id: node.id,
        size: radiusOf(node) + 3,
        data: { node, place: places.get(node.id), light: lightOf(node.id) },
      })),
    [scene, places, lightOf],
  );
  const edges = useMemo(
    () => [...scene.edges.values()].map((edge) => drawnEdge(edge, lightOf(edge.id), palette)),
    [scene, lightOf, palette],
  );
  const renderNode = useCallback(
    ({ id, node: { data } }: NodeRendererProps) => (
      <Dot
        node={data.node}
        light={data.light}
        selected={id === selected}
        palette={palette}
        dots={stage.dots}
      />
    ),
    [selected, palette, stage],
  );

  useEffect(() => {
    stage.show(scene, places, selected, animated);
    stage.follow(whole && !selected ? "all" : "gist");
  }, [stage, scene, places, selected, whole, animated]);
  useEffect(() => stage.wake());
  useKeysOnlyWithin(layer, stage.release);

  // Reagraph stretches the sizes over this range, which then leaves them as they are.
  const sizes = nodes.map(({ size }) => size);
  const zoomBy = (factor: number) => {
    stage.release();
    const controls = canvas.current?.getControls();
    void controls?.zoomTo(controls.camera.zoom * factor, animated);
  };
  return (
    <div className="canvas">
      <div
        onPointerMove={(event) => (event.buttons ? stage.release() : stage.wake())}
        onWheel={() => stage.release()}
      >
        <GraphCanvas
          ref={canvas}
          nodes={nodes}
          edges={edges}
          theme={palette.canvas}
          glOptions={GL_OPTIONS}
          cameraMode="orthographic"
          minZoom={ZOOM.least}
          maxZoom={ZOOM.most}
          layoutType="custom"
          layoutOverrides={PLACED}
          labelType="none"
          minNodeSize={Math.min(...sizes)}
          maxNodeSize={Math.max(...sizes)}
          animated={animated}
          draggable
          renderNode={renderNode}
          onNodeClick={({ id }, _, event) =>
            (event?.delta ?? 0) < DRAG_PIXELS && onSelect(scene.nodes.get(id))
          }
          onNodePointerOver={({ id }) => setHovered(id)}
          onNodePointerOut={() => setHovered(undefined)}
          onNodeDragged={({ id, position: { x, y } }) => layout.pin(id, { x, y })}
          onCanvasClick={() => onSelect()}
        >
          <EachFrame stage={stage} canvas={canvas} layer={layer} />
        </GraphCanvas>
      </div>
      <LabelLayer
        ref={layer}
        scene={scene}
        singledOut={singledOut}
        lightOf={lightOf}
        onHover={setHovered}
        onSelect={onSelect}
      />
      <div className="zoom">
        <IconButton icon={Plus} label="Zoom in" onClick={() => zoomBy(1.4)} />
        <IconButton icon={Minus} label="Zoom out" onClick={() => zoomBy(1 / 1.4)} />
        <IconButton icon={Maximize} label="Fit to view" onClick={() => stage.follow("all")} />
      </div>
    </div>
  );
}

interface EachFrameProps {
  stage: Stage;
  canvas: RefObject<GraphCanvasRef | null>;
  layer: RefObject<HTMLElement | null>;
}

function EachFrame({ stage, canvas, layer }: EachFrameProps) {
  const three = useThree((state) => state.get);
  useEffect(() => stage.attach(three), [stage, three]);
  useFrame((state, seconds) => {
    const controls = canvas.current?.getControls();
    if (controls && layer.current) stage.frame(state, seconds, controls, layer.current);
  });
  return null;
}

/** Reagraph listens for the arrow keys and the space bar on the whole document. */
function useKeysOnlyWithin(layer: RefObject<HTMLElement | null>, onArrow: () => void): void {
  useEffect(() => {
    const filter = (event: KeyboardEvent) => {
      const arrow = event.key.startsWith("Arrow");
      if (arrow && layer.current?.parentElement?.contains(event.target as Node)) onArrow();
      else if (arrow || event.code === "Space") event.stopPropagation();
    };
    document.body.addEventListener("keydown", filter);
    return () => document.body.removeEventListener("keydown", filter);
  }, [layer, onArrow]);
}
