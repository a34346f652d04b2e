import type { Namesakes } from "../api/types";
import { say } from "../parts/phrases";
import { number } from "../parts/words";

interface Props {
  namesakes: Namesakes;
  disabled: boolean;
  onChoose: (id: string) => void;
}

export function NamesakeChoice({ namesakes: { mention, total, choices }, disabled, onChoose }: Props) {
  return (
    <fieldset className="namesakes" disabled={disabled}>
      <legend>
        {say("Which “{}” do you mean?", mention)}
        {total > choices.length && <small>{` ${choices.length} of ${number(total)} are shown.`}</small>}
      </legend>
      {choices.map(({ id, name, types, description, used }) => (
        <button key={id} className="choice" onClick={() => onChoose(id)}>
          <span>
            <bdi>{name}</bdi> <small>{types.join(", ")}</small>{" "}
            {used && <span className="tag">used above</span>}
          </span>
          <small dir="auto">{description || id}</small>
        </button>
      ))}
    </fieldset>
  );
}
