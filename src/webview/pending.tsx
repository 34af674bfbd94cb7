import { useRef } from 'preact/hooks';
import type { PendingItem } from '../protocol/guard-api';
import { useGuard } from './host';
import { Section } from './parts';
import { useChoices } from './review/choices';
import { useReviewFocus } from './review/focus';
import { Item } from './review/item';
import { KeyHint, shortcutOf } from './review/keys';
import { SelectionBar } from './review/selection-bar';
import { useSettled } from './review/settled';

/** `reviewAsked` is set when the person has asked to start on the first item. */
export function Pending({ items, reviewAsked }: { items: PendingItem[]; reviewAsked?: number }) {
  const ask = useGuard();
  const list = useRef<HTMLDivElement>(null);
  const selectionNote = useRef<HTMLInputElement>(null);
  const isSettled = useSettled(items);
  const choices = useChoices(items, isSettled);
  const focus = useReviewFocus(list, items, isSettled, reviewAsked);

  function approveSelected() {
    const approvals = choices.selectedApprovals;
    if (approvals.length === 0) return;
    choices.selectNone();
    focus.park();
    ask({ type: 'approveSeveral', approvals });
  }

  function rejectSelected(note: string) {
    choices.selectNone();
    focus.park();
    ask({ type: 'rejectSeveral', ids: choices.selectedApprovals.map(({ id }) => id), note });
  }

  function onKeyDown(event: KeyboardEvent) {
    const shortcut = shortcutOf(event);
    if (shortcut === 'next') focus.move(1);
    else if (shortcut === 'previous') focus.move(-1);
    else if (shortcut === 'selectAll') choices.selectAll();
    else if (shortcut === 'approveSelected') approveSelected();
    else if (shortcut === 'rejectSelected') selectionNote.current?.focus();
    else if (shortcut === 'back') {
      choices.selectNone();
      if (event.target === selectionNote.current) focus.park();
    } else return focus.stay(event);
    event.preventDefault();
    // The editor would otherwise act on the key too.
    event.stopPropagation();
  }

  return (
    <div class="review" ref={list} role="group" aria-label="Review" tabIndex={-1} onKeyDown={onKeyDown}>
      {items.length === 0 ? (
        <p class="muted calm">Nothing is waiting for review.</p>
      ) : (
        <Section title="Waiting for review" count={items.length}>
          {items.length > 1 && (
            <SelectionBar
              {...{ choices, total: items.length, noteField: selectionNote }}
              onApprove={approveSelected}
              onReject={rejectSelected}
            />
          )}
          {items.map((item) => (
            <Item key={item.id} {...{ item, choices }} settled={isSettled(item)} alone={items.length === 1} />
          ))}
          <KeyHint several={items.length > 1} />
        </Section>
      )}
    </div>
  );
}
