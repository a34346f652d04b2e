import { Fragment, useRef } from "react";
import type { Tree, TreeAnswer, TreeNode } from "../api/types";
import { footing, Verdict } from "../chat/AnswerCard";
import { Citations } from "../parts/Citations";
import { CopyButton } from "../parts/CopyButton";
import { Notes } from "../parts/Notes";
import { counted } from "../parts/words";

const STATUS: Record<TreeNode["status"], string> = {
  waiting: "Waits for another answer",
  open: "Not looked up",
  explored: "Read, and not yet answered",
  answered: "Answered",
  unanswered: "No answer was found",
  merged: "The same as",
};

export function TreeView({ tree: { nodes, answer }, active }: { tree: Tree; active: boolean }) {
  return (
    <div className="tree-view">
      <section className="report">
        {answer ? (
          <Report answer={answer} />
        ) : (
          <p className="pending">
            {active ? "The answer comes once the tree is rolled up." : "There is no answer yet."}
          </p>
        )}
      </section>
      <section className="tree" aria-label="Question tree">
        <Branches parent={null} nodes={nodes} />
      </section>
    </div>
  );
}

function Branches({ parent, nodes }: { parent: string | null; nodes: TreeNode[] }) {
  const children = nodes.filter((node) => node.parent === parent);
  if (!children.length) return null;
  return (
    <ul>
      {children.map(({ id, question, status, answer, same_as, citations, read }) => (
        <li key={id}>
          <div className="branch" data-status={status}>
            <h3 dir="auto">{question}</h3>
            {answer ? (
              <p className="finding" dir="auto">
                {answer}
              </p>
            ) : (
              <small>
                {STATUS[status]} {same_as && <q>{nodes.find((node) => node.id === same_as)?.question}</q>}
              </small>
            )}
            {citations.length + read.length > 0 && (
              <details>
                <summary>
                  {citations.length
                    ? counted(citations.length, "citation")
                    : `${counted(read.length, "source")} read`}
                </summary>
                <Citations citations={citations} />
                {read.length > 0 && <small>Read: {read.join(" · ")}</small>}
              </details>
            )}
          </div>
          <Branches parent={id} nodes={nodes} />
        </li>
      ))}
    </ul>
  );
}

/** Paragraphs are set apart by blank lines, a section starts with its heading, and [n] marks a citation. */
function Report({ answer }: { answer: TreeAnswer }) {
  const cited = useRef<HTMLDivElement>(null);
  const { citations } = answer;
  const reveal = (mark: number) => cited.current?.querySelectorAll("li")[mark - 1]?.focus();
  const marked = (text: string) =>
    text.split(/(\[\d+\])/).map((part, index) => {
      const mark = index % 2 ? Number(part.slice(1, -1)) : 0;
      if (!citations[mark - 1]) return part;
      return (
        <button
          key={index}
          className="mark-of"
          aria-label={`Citation ${mark}`}
          title={citations[mark - 1]?.quote}
          onClick={() => reveal(mark)}
        >
          {mark}
        </button>
      );
    });
  const quotes = citations.map(
    ({ quote, title, source }, index) => `[${index + 1}] “${quote}” (${title}, ${source})`,
  );

  return (
    <>
      <section
        className="answer"
        data-footing={footing(answer) === "talk" ? "declined" : footing(answer)}
        aria-label="Answer"
      >
        <Verdict answer={answer} />
        {answer.answer.split(/\n\s*\n/).map((paragraph, index) => {
          const [first = "", ...rest] = paragraph.split("\n");
          return (
            <Fragment key={index}>
              {rest.length > 0 && <h3 dir="auto">{first}</h3>}
              <p className="wording" dir="auto">
                {marked(rest.length ? rest.join("\n") : first)}
              </p>
            </Fragment>
          );
        })}
        <Notes notes={answer.notes} />
        {citations.length > 0 && (
          <div className="part" ref={cited}>
            <h4>Citations</h4>
            <Citations citations={citations} numbered />
          </div>
        )}
      </section>
      <footer className="actions">
        <CopyButton text={() => [answer.answer, ...quotes].join("\n\n")} />
      </footer>
    </>
  );
}
