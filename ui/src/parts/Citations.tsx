import type { Citation } from "../api/types";

/** A web address becomes a link. Any other source, `javascript:` included, stays text. */
export function SourceName({ source }: { source: string }) {
  if (!/^https?:\/\//i.test(source)) return <bdi>{source}</bdi>;
  return (
    <a href={source} target="_blank" rel="noopener noreferrer">
      {source}
    </a>
  );
}

export function Citations({ citations, numbered }: { citations: Citation[]; numbered?: boolean }) {
  return (
    <ol className={numbered ? "citations numbered" : "citations"} aria-label="Citations">
      {citations.map(({ title, source, quote }, index) => (
        <li key={index} tabIndex={-1}>
          <blockquote dir="auto">{quote}</blockquote>
          <cite>
            <bdi className="title">{title}</bdi> {source !== title && <SourceName source={source} />}
          </cite>
        </li>
      ))}
    </ol>
  );
}
