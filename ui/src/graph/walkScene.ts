import type { Answer, Fact, Option, Step } from "../api/types";
import { stagesOf } from "../state/rounds";
import { addEvidence } from "./evidence";
import {
  addFact,
  addHub,
  addNode,
  emptyScene,
  endsOf,
  hubId,
  literalEnd,
  nodeEnd,
  objectOf,
  type Role,
  type Scene,
  subjectOf,
} from "./scene";

const SEEDS_PER_MENTION = 4;
/** Nodes drawn for what one round passed over. The steps list all of it. */
const PASSED_OVER = 7;
/** An option that leads to more facts than this is drawn as a hub. */
const FEW = 3;

/** The picture of a walk: its seeds, the answer's facts, and a sample of each branch. */
export function walkScene(steps: Step[], answer?: Answer): Scene {
  const scene = emptyScene();
  const stages = stagesOf(steps);
  for (const { terms } of stages.flatMap((stage) => (stage.event === "linked" ? stage.links : []))) {
    for (const { id, name } of terms.slice(0, SEEDS_PER_MENTION)) {
      addNode(scene, id === null ? literalEnd(name) : nodeEnd(id, name), "seed");
    }
  }
  if (answer?.grounded) addEvidence(scene, answer);

  const branches = new Branches(scene, answer?.grounded ? answer.evidence : []);
  for (const round of stages.filter((stage) => stage.event === "round")) {
    for (const option of round.chosen ?? []) branches.add(option, "explored");
    const room = scene.nodes.size + PASSED_OVER;
    const role = round.chosen || answer ? "discarded" : "offered";
    for (const option of round.others) if (scene.nodes.size < room) branches.add(option, role);
  }
  tidyLiterals(scene);
  return scene;
}

function tidyLiterals({ nodes, edges, shownAs }: Scene): void {
  for (const node of nodes.values()) {
    if (!node.square) continue;
    const edge = [...edges.values()].find(({ target }) => target === node.id);
    if (!edge && edges.size) {
      // A linked word, such as the name of a type, that no drawn fact ends in.
      nodes.delete(node.id);
      shownAs.delete(node.id);
    } else if (edge && (node.role === "offered" || node.role === "discarded")) {
      // Its edge has no label, and a bare 542 says nothing.
      node.label = `${edge.relations[0]}: ${node.label}`;
    }
  }
}

class Branches {
  /** Each step so far, with the hub that stands for where it leads. A longer plan starts with its text. */
  private earlier: { text: string; count: number; hub?: string }[] = [];
  /** The relations at each node that the answer's own facts have drawn. */
  private answered = new Set<string>();
  private seeded: boolean;

  constructor(
    private scene: Scene,
    evidence: Fact[],
  ) {
    this.seeded = [...scene.nodes.values()].some((node) => node.role === "seed");
    for (const fact of evidence) {
      for (const outward of [true, false]) {
        const near = scene.shownAs.get(endsOf(fact, outward)[0].id);
        if (near) this.answered.add(hubId(near, fact.relation, outward));
      }
    }
  }

  add({ text, count, sample }: Option, role: Role): void {
    const [fact] = sample;
    if (!fact) return;
    if (sample.length > 1 || count === null) {
      // A whole path. What it passes through on the way to the answer is drawn already.
      for (const step of sample) addFact(this.scene, step, role);
      return;
    }
    const outward = this.leadsOutward(text, fact);
    const [near, far] = endsOf(fact, outward);
    const parent = this.earlier
      .filter((step) => text.startsWith(`${step.text} `))
      .sort((a, b) => b.text.length - a.text.length)[0];
    const step: (typeof this.earlier)[number] = { text, count };
    this.earlier.push(step);
    const { scene } = this;
    if (parent?.hub && !scene.shownAs.has(near.id)) scene.shownAs.set(near.id, parent.hub);
    // A sample that touches nothing would float beside the walk, and say little.
    if (this.seeded && !scene.shownAs.has(near.id)) return;

    const from = addNode(scene, near, role);
    const id = hubId(from, fact.relation, outward);
    if (this.answered.has(id)) {
      if (scene.nodes.has(id)) step.hub = id;
      return;
    }
    // The count is of the facts at all the nodes that the step starts from, so a hub must hang on them all.
    const alone = parent ? parent.count === 1 : text.startsWith(`${near.label} `);
    const holder = parent?.hub ?? (alone || scene.nodes.get(from)?.hub ? from : undefined);
    if (count > FEW && holder) {
      step.hub = addHub(scene, holder, fact.relation, { count, facts: sample, outward }, role);
    } else if (role === "explored" || !scene.shownAs.has(far.id)) {
      // Edges across the picture, for branches that came to nothing, would only tangle it.
      addFact(scene, fact, role);
    }
  }

  private leadsOutward(text: string, fact: Fact): boolean {
    const arrow = text.match(/[→←↔]/g)?.at(-1);
    if (arrow === "→" && text.includes(`→ ${fact.relation}`)) return true;
    if (arrow === "←" && text.includes(`← ${fact.relation}`)) return false;
    return this.scene.shownAs.has(subjectOf(fact).id) || !this.scene.shownAs.has(objectOf(fact).id);
  }
}

/** A few facts of a graph, with their best-connected nodes marked. */
export function sampleScene(facts: Fact[]): Scene {
  const scene = emptyScene();
  for (const fact of facts) addFact(scene, fact, "explored");
  const edges = [...scene.edges.values()];
  for (const node of scene.nodes.values()) {
    if (edges.filter((edge) => edge.source === node.id || edge.target === node.id).length > FEW)
      node.role = "seed";
  }
  for (const edge of edges) edge.role = "offered";
  return scene;
}
