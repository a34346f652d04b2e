import { BadgeCheck, CircleHelp, CircleSlash, TriangleAlert } from "lucide-react";
import { useMemo } from "react";
import type { Alternative, Answer, Fact } from "../api/types";
import { Citations, SourceName } from "../parts/Citations";
import { Notes } from "../parts/Notes";
import { Paged } from "../parts/Paged";
import { say } from "../parts/phrases";
import { number, qualifiersOf } from "../parts/words";
import { Plan } from "./Plan";
import { type Point, pointing } from "./pointing";
import { CsvLink, Rows } from "./Rows";

/** With more values than this, they are listed apart from the sentence. */
const FEW_VALUES = 6;
const SHORT_ANSWER = 140;

const ICONS = { grounded: BadgeCheck, memory: TriangleAlert, unsure: CircleHelp, declined: CircleSlash };

type Judged = Pick<Answer, "grounded" | "values" | "evidence" | "citations" | "notes"> &
  Partial<Pick<Answer, "alternatives">>;

/** What the graph lacks always has a note. Without one, it is small talk. */
export function footing({ grounded, values, alternatives, notes }: Judged): keyof typeof ICONS | "talk" {
  if (grounded) return "grounded";
  return values.length ? "memory" : alternatives?.length ? "unsure" : notes.length ? "declined" : "talk";
}

export function verdictOf(answer: Judged): string {
  const [facts, passages] = [answer.evidence.length, answer.citations.length];
  const support = [
    ...(facts ? [say(facts === 1 ? "1 fact" : "{} facts", number(facts))] : []),
    ...(passages ? [say(passages === 1 ? "1 passage" : "{} passages", number(passages))] : []),
  ];
  const kind = footing(answer);
  if (kind === "memory") return say("Not grounded: from the model’s memory");
  if (kind === "unsure") return say("Not grounded: unsure what is meant");
  if (kind !== "grounded") return say("Not grounded: no answer was found");
  return say(
    "Grounded in {}",
    new Intl.ListFormat(document.documentElement.lang).format(support) || say("the graph"),
  );
}

export function Verdict({ answer }: { answer: Judged }) {
  const kind = footing(answer);
  const Icon = ICONS[kind === "talk" ? "declined" : kind];
  return (
    <p className="verdict">
      <Icon /> {verdictOf(answer)}
    </p>
  );
}

interface Props {
  answer: Answer;
  visitor: boolean;
  point: Point;
  /** Only while a reading can still be picked. */
  onPick?: (number: number) => void;
}

export function AnswerCard({ answer, visitor, point, onPick }: Props) {
  const { values, plan, reading, evidence, citations, columns, rows, query, alternatives } = answer;
  const kind = footing(answer);
  const isTable = rows.length > 0 && (columns.length > 1 || (query !== null && rows.length > 1));
  const cut = answer.complete ? [] : [say("A limit cut this result, so there may be more.")];
  const support = (
    <>
      {reading && (query || visitor) && (
        <div className="part">
          <h4>{say("Reading")}</h4>
          <p dir="auto">{reading}</p>
          {!visitor && (
            <pre className="query" aria-label="SQL">
              {query}
            </pre>
          )}
        </div>
      )}
      {plan && !query && !visitor && (
        <div className="part">
          <h4>Plan</h4>
          <Plan text={plan} />
        </div>
      )}
      {evidence.length > 0 && <Evidence facts={evidence} point={point} />}
      {citations.length > 0 && (
        <div className="part">
          <h4>{say("Passages")}</h4>
          <Citations citations={citations} numbered />
        </div>
      )}
    </>
  );
  return (
    <section className="answer" data-footing={kind} aria-label="Answer">
      {kind !== "talk" && <Verdict answer={answer} />}
      <p className={answer.answer.length > SHORT_ANSWER ? "wording" : "wording short"} dir="auto">
        <Linked text={answer.answer} values={answer.grounded ? values : []} />
      </p>
      <Notes notes={[...answer.notes, ...cut]} />
      {isTable && <Rows answer={answer} />}
      {!isTable && values.length > FEW_VALUES && <Values answer={answer} />}
      {alternatives.length > 0 && (
        <div className="part">
          <h4>{say(kind === "unsure" ? "Which do you mean?" : "Other readings")}</h4>
          <ul className="readings" aria-label="Readings">
            {alternatives.map((other, index) => (
              <li key={index}>
                <button className="choice" disabled={!onPick} onClick={() => onPick?.(index + 1)}>
                  <span className="tag">{index + 1}</span> <Reading of={other} />
                </button>
              </li>
            ))}
          </ul>
        </div>
      )}
      {!visitor
        ? support
        : evidence.length + citations.length > 0 && (
            <details className="support">
              <summary>{say("What this rests on")}</summary>
              {support}
            </details>
          )}
    </section>
  );
}

/** A web address becomes a link only where it is a value of the graph, so that the model cannot make one up. */
function Linked({ text, values }: { text: string; values: string[] }) {
  const [address] = values
    .filter((value) => /^https?:\/\/\S+$/i.test(value) && text.includes(value))
    .sort((a, b) => b.length - a.length);
  if (!address) return text;
  const at = text.indexOf(address);
  const rest = values.filter((value) => value !== address);
  return (
    <>
      <Linked text={text.slice(0, at)} values={rest} />
      <SourceName source={address} />
      <Linked text={text.slice(at + address.length)} values={rest} />
    </>
  );
}

export function Reading({ of: { reading, values } }: { of: Pick<Alternative, "reading" | "values"> }) {
  return (
    <span dir="auto">
      {reading}{" "}
      <b>
        {values.slice(0, FEW_VALUES).join(", ") || "–"}
        {values.length > FEW_VALUES && ", …"}
      </b>
    </span>
  );
}

function Values({ answer }: { answer: Answer }) {
  const { values } = answer;
  return (
    <div className="part">
      <h4>
        {say("{} values", number(values.length))}
        <CsvLink answer={answer} file="values.csv" />
      </h4>
      <Paged items={values} size={12} what="values">
        {(shown) => (
          <ul className="values" aria-label="Values">
            {shown.map((value, index) => (
              <li key={index} dir="auto">
                {value}
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </div>
  );
}

function Evidence({ facts, point }: { facts: Fact[]; point: Point }) {
  const rows = useMemo(() => facts.map((fact) => ({ fact, alone: [fact] })), [facts]);
  return (
    <div className="part">
      <h4>{say("Facts")}</h4>
      <Paged items={rows} size={6} what="facts">
        {(shown) => (
          <ul className="facts" aria-label="Facts">
            {shown.map(({ fact, alone }, index) => (
              <li key={index} {...pointing(point, alone)}>
                <bdi>{fact.subject}</bdi> <bdi className="relation">{fact.relation}</bdi>{" "}
                <bdi>{fact.object}</bdi> {qualifiersOf(fact) && <small>{qualifiersOf(fact)}</small>}
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </div>
  );
}
