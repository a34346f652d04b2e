/** A plan in words, with its arrows set back so that the names stand out. */
export function Plan({ text }: { text: string }) {
  return (
    <span className="plan">
      {text.split(/( [→←↔] )/).map((part, index) =>
        index % 2 ? (
          <span key={index} className="arrow">
            {part}
          </span>
        ) : (
          <bdi key={index}>{part}</bdi>
        ),
      )}
    </span>
  );
}
