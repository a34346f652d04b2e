import { type FormEvent, type ReactNode, useEffect, useRef } from "react";

interface Props {
  title: string;
  /** It closes once this gives true. */
  onSave: (form: FormData) => Promise<boolean>;
  pending?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, onSave, pending, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const submit = async (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    if (await onSave(new FormData(event.currentTarget))) dialog.current?.close();
  };
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose} onKeyDown={(event) => event.stopPropagation()}>
      <form onSubmit={submit}>
        <h2>{title}</h2>
        {children}
        <footer>
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button className="button primary" disabled={pending}>
            Save
          </button>
        </footer>
      </form>
    </dialog>
  );
}
