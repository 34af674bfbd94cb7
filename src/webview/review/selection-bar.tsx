import type { Ref } from 'preact';
import { useRemembered } from '../host';
import { Button, Checkbox } from '../parts';
import type { Choices } from './choices';
import { NoteField } from './note-field';

interface Props {
  choices: Choices;
  total: number;
  noteField: Ref<HTMLInputElement>;
  onApprove: () => void;
  onReject: (note: string) => void;
}

export function SelectionBar({ choices, total, noteField, onApprove, onReject }: Props) {
  const [note = '', setNote] = useRemembered('note for the selection');
  const count = choices.selectedApprovals.length;
  const reject = () => {
    setNote(undefined);
    onReject(note);
  };
  return (
    <div class="selection" role="group" aria-label="Selection">
      <div class="beside">
        <label>
          <Checkbox
            checked={count === total}
            onToggle={() => (count === total ? choices.selectNone() : choices.selectAll())}
          />
          Select all
        </label>
        <span class="muted" role="status">
          {count > 0 && `${count} selected`}
        </span>
      </div>
      {count > 0 && (
        <>
          <NoteField field={noteField} note={note} onChange={setNote} onReject={reject} />
          <div class="actions">
            <Button kind="primary" onPress={onApprove}>
              Approve {count}
            </Button>
            <Button onPress={reject}>Reject {count}</Button>
          </div>
          <p class="muted">
            <kbd>Shift+A</kbd> and <kbd>Shift+R</kbd> do the same.
          </p>
        </>
      )}
    </div>
  );
}
