import type { Answer, Fact } from "../api/types";
import { addFact, addHub, addNode, type End, endsOf, hubId, objectOf, type Scene, subjectOf } from "./scene";

/** More facts than this, of one relation at one node, become a hub. */
const BRANCHES = 14;
const FEW_BRANCHES = 4;
/** Beyond this many nodes, every branching becomes a hub. */
const CROWD = 40;
/** Facts that cannot be folded, such as a long chain, are drawn up to this many nodes. */
const FULL = 100;

interface Bundle {
  near: string;
  relation: string;
  outward: boolean;
  facts: Fact[];
}

/** Draws an answer's facts outward from what is already in the scene. */
export function addEvidence(scene: Scene, { evidence, values, query }: Answer): void {
  const answers = new Set(values);
  // A query's many rows have no start, so they are drawn from its values, and without their other cells.
  const crowded = Boolean(query) && answers.size <= BRANCHES && evidence.length > CROWD;
  const outline = crowded
    ? evidence.filter((fact) => fact.object_id !== null || answers.has(fact.object))
    : [];
  if (outline.length) {
    const ends = outline.flatMap((fact) => [subjectOf(fact), objectOf(fact)]);
    for (const value of answers) {
      const end = ends.find(({ label }) => label === value);
      if (end) addNode(scene, end, "path");
    }
  }
  let waiting = outline.length ? outline : evidence;
  const branches = outline.length ? FEW_BRANCHES : BRANCHES;
  while (waiting.length && scene.nodes.size < FULL) {
    const { bundles, loose } = bundled(scene, waiting);
    for (const bundle of bundles) if (scene.nodes.size < FULL) addBundle(scene, bundle, answers, branches);
    if (!bundles.length) anchor(scene, loose);
    waiting = loose;
  }
  for (const node of scene.nodes.values()) {
    if (node.role === "path" && !node.hub && answers.has(node.label)) node.role = "answer";
  }
}

function bundled(scene: Scene, facts: Fact[]): { bundles: Bundle[]; loose: Fact[] } {
  const bundles = new Map<string, Bundle>();
  const loose: Fact[] = [];
  for (const fact of facts) {
    const [subject, object] = [subjectOf(fact), objectOf(fact)].map((end) => scene.shownAs.get(end.id));
    const near = subject ?? object;
    if (near === undefined) {
      loose.push(fact);
      continue;
    }
    const outward = subject !== undefined;
    const id = hubId(near, fact.relation, outward);
    const bundle = bundles.get(id) ?? { near, relation: fact.relation, outward, facts: [] };
    bundle.facts.push(fact);
    bundles.set(id, bundle);
  }
  return { bundles: [...bundles.values()], loose };
}

function addBundle(
  scene: Scene,
  { near, relation, outward, facts }: Bundle,
  answers: Set<string>,
  branches: number,
): void {
  const far = (fact: Fact) => endsOf(fact, outward)[1];
  const members = new Set(facts.map((fact) => far(fact).id));
  const unseen = [...members].filter((id) => !scene.shownAs.has(id)).length;
  const folded = unseen > (scene.nodes.size + unseen > CROWD ? 1 : branches);
  const fewAnswers = answers.size <= BRANCHES;
  const answering = facts.filter((fact) => answers.has(far(fact).label));
  const drawn = !folded ? facts : fewAnswers ? answering.slice(0, BRANCHES) : [];
  for (const fact of drawn) addFact(scene, fact, "path");
  if (folded) {
    const role = !fewAnswers && answering.length ? "answer" : "path";
    addHub(scene, near, relation, { count: members.size, facts, outward }, role);
  }
}

/** Starts on facts that touch nothing in the scene: at their busiest term, or with a hub of their subjects. */
function anchor(scene: Scene, facts: Fact[]): void {
  const uses = new Map<string, { end: End; count: number }>();
  for (const end of facts.flatMap((fact) => [subjectOf(fact), objectOf(fact)])) {
    uses.set(end.id, { end, count: (uses.get(end.id)?.count ?? 0) + 1 });
  }
  const busiest = [...uses.values()].reduce((best, next) => (next.count > best.count ? next : best));
  if (
    scene.nodes.size < CROWD &&
    (facts.length <= BRANCHES || busiest.count * BRANCHES >= 2 * facts.length)
  ) {
    addNode(scene, busiest.end, "path");
    return;
  }
  const subjects = new Set(facts.map((fact) => subjectOf(fact).id));
  const hub = { count: subjects.size, facts, outward: false };
  scene.nodes.set("rest", { id: "rest", label: "nodes", role: "path", hub });
  for (const subject of subjects) scene.shownAs.set(subject, "rest");
}
