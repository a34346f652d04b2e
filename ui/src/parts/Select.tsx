import type { Named } from "../api/types";

interface Props {
  label: string;
  value: string;
  options: Named[];
  onChange: (id: string) => void;
}

export function Select({ label, value, options, onChange }: Props) {
  return (
    <label className="field">
      <span>{label}</span>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
        {options.map(({ id, label: name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
