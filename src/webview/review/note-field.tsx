import type { Ref } from 'preact';
import { NOTE_LIMIT } from '../../protocol/panel/panel-messages';

interface Props {
  field: Ref<HTMLInputElement>;
  note: string;
  onChange: (note: string | undefined) => void;
  onReject: () => void;
}

export const NoteField = ({ field, note, onChange, onReject }: Props) => (
  <input
    ref={field}
    type="text"
    aria-label="Note for the agent. Enter rejects."
    placeholder="Note (optional); Enter rejects"
    maxLength={NOTE_LIMIT}
    value={note}
    onInput={(event) => onChange(event.currentTarget.value || undefined)}
    onKeyDown={(event) => event.key === 'Enter' && !event.isComposing && !event.repeat && onReject()}
  />
);
