import type { RootState } from "@react-three/fiber";
import type { GraphCanvasRef } from "reagraph";
import { type Object3D, Vector3 } from "three";
import { Labels } from "./labels";
import type { Point } from "./forces";
import { isProminent, ZOOM } from "./looks";
import { around, emptyScene, type Scene } from "./scene";

/** Room for the labels at the rim, the title and the legend. */
const MARGIN = { x: 170, y: 210 };
const RESTING_FRAMES = 3;
const RESTING_MILLISECONDS = 500;

type Controls = ReturnType<GraphCanvasRef["getControls"]>;
type View = Point & { zoom: number };

/** The work of each frame: moves the camera, carries the labels along, and stops drawing once all is still. */
export class Stage {
  readonly dots = new Map<string, Object3D>();
  private labels = new Labels();
  private scene = emptyScene();
  private places = new Map<string, Point>();
  private gist: string[] = [];
  private animated = true;
  private following: "gist" | "all" | null = "gist";
  private view?: View;
  private three?: () => RootState;
  private layer?: HTMLElement;
  private lastPicture = "";
  private still = { frames: 0, since: 0 };

  attach(three: () => RootState): void {
    this.three = three;
  }

  show(scene: Scene, places: Map<string, Point>, selected: string | undefined, animated: boolean): void {
    this.scene = scene;
    const prominent = [...scene.nodes.values()].filter(({ role }) => isProminent(role)).map(({ id }) => id);
    this.gist = selected && scene.nodes.has(selected) ? [...around(scene, selected)] : prominent;
    this.places = places;
    this.animated = animated;
  }

  /** Keeps the whole scene in view, or only its gist where the whole would be too small to read. */
  follow(what: "gist" | "all"): void {
    this.following = what;
    this.wake();
  }

  /** Leaves the camera to the user, until the scene changes. */
  release = (): void => {
    this.following = null;
    this.wake();
  };

  wake = (): void => {
    this.still = { frames: 0, since: performance.now() };
    this.layer?.removeAttribute("data-resting");
    const state = this.three?.();
    if (state && state.frameloop !== "always") state.setFrameloop("always");
    state?.invalidate();
  };

  frame(state: RootState, seconds: number, controls: Controls, layer: HTMLElement): void {
    const { camera, size } = state;
    this.layer = layer;
    // By default the picture would move twice as far as the pointer.
    controls.truckSpeed = 1;
    if (this.following && this.places.size) this.glide(controls, size, seconds);
    else if (this.view) {
      const { x, y } = controls.getTarget(new Vector3());
      this.view = { x, y, zoom: camera.zoom };
    }

    camera.updateMatrixWorld();
    const points = new Map<string, Point>();
    for (const [id, dot] of this.dots) {
      const { x, y } = dot.getWorldPosition(new Vector3()).project(camera);
      points.set(id, { x: ((1 + x) * size.width) / 2, y: ((1 - y) * size.height) / 2 });
    }
    const picture = [...points.values()]
      .map(({ x, y }) => `${Math.round(x * 2)},${Math.round(y * 2)}`)
      .join();
    const moving = picture !== this.lastPicture;
    this.lastPicture = picture;
    if (moving) this.still = { frames: 0, since: performance.now() };
    const resting =
      ++this.still.frames > RESTING_FRAMES && performance.now() - this.still.since > RESTING_MILLISECONDS;
    this.labels.place(
      layer,
      this.scene,
      { ...size, zoom: camera.zoom, points },
      this.still.frames < RESTING_FRAMES,
    );
    layer.toggleAttribute("data-resting", resting);
    if (!resting) state.invalidate();
    else if (state.frameloop === "always") state.setFrameloop("demand");
  }

  private glide(controls: Controls, size: RootState["size"], seconds: number): void {
    const goal = this.goal(size);
    const from = this.view ?? goal;
    const share = this.animated ? 1 - Math.exp(-7 * seconds) : 1;
    const toward = (key: keyof View) => from[key] + (goal[key] - from[key]) * share;
    const { x, y, zoom } = (this.view = { x: toward("x"), y: toward("y"), zoom: toward("zoom") });
    void controls.setLookAt(x, y, 1000, x, y, 0, false);
    void controls.zoomTo(zoom, false);
    controls.update(0);
  }

  private goal(size: RootState["size"]): View {
    const whole = fitted([...this.places.values()], size);
    if (this.following === "all" || whole.zoom >= ZOOM.legible) return whole;
    const gist = this.gist.flatMap((id) => this.places.get(id) ?? []);
    if (gist.length < 2) return whole;
    const view = fitted(gist, size);
    return { ...view, zoom: Math.min(view.zoom, 0.85) };
  }
}

function fitted(points: Point[], { width, height }: RootState["size"]): View {
  const span = (axis: "x" | "y", room: number) => {
    const values = points.map((point) => point[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return {
      middle: (least + most) / 2,
      zoom: Math.max(room - MARGIN[axis], room * 0.58) / (most - least || 1),
    };
  };
  const [x, y] = [span("x", width), span("y", height)];
  return { x: x.middle, y: y.middle, zoom: Math.max(ZOOM.least, Math.min(x.zoom, y.zoom, ZOOM.fitted)) };
}
