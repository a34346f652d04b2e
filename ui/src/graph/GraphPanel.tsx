import { Maximize2, Minimize2, TriangleAlert, Undo2 } from "lucide-react";
import { useCallback, useMemo, useState } from "react";
import type { Fact } from "../api/types";
import { footing } from "../chat/AnswerCard";
import { IconButton } from "../parts/IconButton";
import type { Turn } from "../state/turn";
import { expanded, type Expansion } from "./expansions";
import { Inspector } from "./Inspector";
import { ROLE_NAMES } from "./looks";
import { Picture } from "./Picture";
import { behindHubs, type End, showing } from "./scene";
import { sampleScene, walkScene } from "./walkScene";

interface Props {
  graph: string;
  /** Without a turn, the sample is drawn. */
  turn?: Turn;
  sample?: Fact[];
  pointedAt: Fact[];
}

interface Opened {
  /** The picture in which these were opened. */
  within: string;
  subject?: End;
  expansions: Expansion[];
}

const SAMPLE_NAMES = { neighbour: ROLE_NAMES.neighbour };
const NOTHING_OPENED: Opened = { within: "", expansions: [] };

export function GraphPanel({ graph, turn, sample, pointedAt }: Props) {
  const within = turn?.key ?? graph;
  const [enlarged, setEnlarged] = useState(false);
  const [opened, setOpened] = useState(NOTHING_OPENED);
  const { subject, expansions } = opened.within === within ? opened : NOTHING_OPENED;
  const { steps, answer } = turn ?? {};

  const base = useMemo(
    () => (steps ? walkScene(steps, answer) : sampleScene(sample ?? [])),
    [steps, answer, sample],
  );
  const scene = useMemo(() => expanded(base, expansions), [base, expansions]);
  const lit = useMemo(() => showing(scene, pointedAt), [scene, pointedAt]);
  const singledOut = useMemo(() => behindHubs(scene, pointedAt), [scene, pointedAt]);
  const select = useCallback(
    (end?: End) => setOpened({ within, expansions, subject: end }),
    [within, expansions],
  );
  const expand = useCallback(
    (expansion: Expansion) => setOpened((last) => ({ ...last, expansions: [...last.expansions, expansion] })),
    [],
  );

  const finished = turn && turn.status !== "running";
  return (
    <section className="graph-panel" aria-label="Graph" data-enlarged={enlarged || !!subject || undefined}>
      <Picture
        scene={scene}
        lit={lit}
        singledOut={singledOut}
        selected={subject?.id}
        onSelect={select}
        names={turn ? ROLE_NAMES : SAMPLE_NAMES}
        empty={
          finished && !(answer && footing(answer) === "talk")
            ? "This question reached nothing in the graph."
            : "The walk will be drawn here."
        }
        title={
          answer && !answer.grounded && footing(answer) !== "talk" ? (
            <span className="warning">
              <TriangleAlert /> No fact here supports an answer
            </span>
          ) : (
            <bdi>
              {turn?.question ?? (sample?.length ? "A corner of the graph. Click a node to open it." : "")}
            </bdi>
          )
        }
        tools={
          <>
            {expansions.length > 0 && (
              <IconButton
                icon={Undo2}
                label="Close what was opened"
                onClick={() => setOpened(NOTHING_OPENED)}
              />
            )}
            {!subject && (
              <IconButton
                className="narrow-only"
                icon={enlarged ? Minimize2 : Maximize2}
                label={enlarged ? "Shrink the graph" : "Enlarge the graph"}
                onClick={() => setEnlarged(!enlarged)}
              />
            )}
          </>
        }
      />
      {subject && (
        <Inspector key={subject.id} graph={graph} subject={subject} onExpand={expand} onSelect={select} />
      )}
    </section>
  );
}
