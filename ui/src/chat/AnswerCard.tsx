import { BadgeCheck, CircleSlash, Download, TriangleAlert } from "lucide-react";
import { useMemo } from "react";
import { route } from "../api/client";
import type { Answer, Fact } from "../api/types";
import { Citations } from "../parts/Citations";
import { Notes } from "../parts/Notes";
import { Paged } from "../parts/Paged";
import { counted, qualifiersOf } from "../parts/words";
import { Plan } from "./Plan";
import { type Point, pointing } from "./pointing";
import { Rows } from "./Rows";

/** With more values than this, they are listed apart from the sentence. */
const FEW_VALUES = 6;
const SHORT_ANSWER = 140;

type Judged = Pick<Answer, "grounded" | "values" | "evidence" | "citations"> &
  Partial<Pick<Answer, "alternatives">>;

export function footing({ grounded, values }: Judged): "grounded" | "memory" | "declined" {
  return grounded ? "grounded" : values.length ? "memory" : "declined";
}

export function Verdict({ answer }: { answer: Judged }) {
  const { evidence, citations } = answer;
  const support = [
    ...(evidence.length ? [counted(evidence.length, "fact")] : []),
    ...(citations.length ? [counted(citations.length, "passage")] : []),
  ];
  const [Icon, text] = (
    {
      grounded: [BadgeCheck, `Grounded in ${support.join(" and ") || "the graph"}`],
      memory: [TriangleAlert, "Not grounded: from the model’s memory"],
      declined: [
        CircleSlash,
        `Not grounded: ${answer.alternatives?.length ? "unsure what is meant" : "no answer was found"}`,
      ],
    } as const
  )[footing(answer)];
  return (
    <p className="verdict">
      <Icon /> {text}
    </p>
  );
}

export function AnswerCard({ answer, point }: { answer: Answer; point: Point }) {
  const { values, plan, evidence, citations, columns, rows, query, alternatives } = answer;
  const isTable = rows.length > 0 && (columns.length > 1 || (query !== null && rows.length > 1));
  const cut = answer.complete ? [] : ["A limit cut this result, so there may be more."];
  return (
    <section className="answer" data-footing={footing(answer)} aria-label="Answer">
      <Verdict answer={answer} />
      <p className={answer.answer.length > SHORT_ANSWER ? "wording" : "wording short"} dir="auto">
        {answer.answer}
      </p>
      <Notes notes={[...answer.notes, ...cut]} />
      {isTable && (
        <div className="part">
          <h4>
            {counted(rows.length, "row")}
            <SaveLink answer={answer} file="rows.csv" />
          </h4>
          <Rows answer={answer} />
        </div>
      )}
      {!isTable && values.length > FEW_VALUES && <Values answer={answer} />}
      {query && (
        <div className="part">
          <h4>Reading</h4>
          <p dir="auto">{answer.reading}</p>
          <pre className="query" aria-label="SQL">
            {query}
          </pre>
        </div>
      )}
      {alternatives.length > 0 && <Alternatives answer={answer} />}
      {plan && !query && (
        <div className="part">
          <h4>Plan</h4>
          <Plan text={plan} />
        </div>
      )}
      {evidence.length > 0 && <Evidence facts={evidence} point={point} />}
      {citations.length > 0 && (
        <div className="part">
          <h4>Passages</h4>
          <Citations citations={citations} numbered />
        </div>
      )}
    </section>
  );
}

function SaveLink({ answer: { conversation, turn }, file }: { answer: Answer; file: string }) {
  return (
    <a className="more" download href={route(["conversations", conversation, "turns", turn, file])}>
      <Download /> Save as CSV
    </a>
  );
}

function Alternatives({ answer: { alternatives, grounded } }: { answer: Answer }) {
  return (
    <div className="part">
      <h4>{grounded ? "Other readings" : "Possible readings"}</h4>
      <ul className="readings" aria-label="Readings">
        {alternatives.map(({ reading, values }, index) => (
          <li key={index} dir="auto">
            {reading}{" "}
            <b>
              {values.slice(0, FEW_VALUES).join(", ") || "Nothing"}
              {values.length > FEW_VALUES && ", …"}
            </b>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Values({ answer }: { answer: Answer }) {
  const { values } = answer;
  return (
    <div className="part">
      <h4>
        {counted(values.length, "value")}
        <SaveLink answer={answer} file="values.csv" />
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
      <h4>Facts</h4>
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
