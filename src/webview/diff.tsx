import type { FileDiff } from '../core/file-diff';
import { visibleBlock, visibleLine } from '../text/visible-text';
import { Button, Checkbox, Icon, type Choice } from './parts';

const OPERATION_ICONS = {
  create: 'diff-added',
  modify: 'diff-modified',
  delete: 'diff-removed',
  rename: 'diff-renamed',
};
const LINE_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

const kindOf = (line: string): string => LINE_KINDS[line.charAt(0)] ?? 'context';

/** With a `choice`, the file can be left out. */
export function Diff({ diff, onOpen, choice }: { diff: FileDiff; onOpen: () => void; choice?: Choice }) {
  const label = visibleLine(diff.label);
  return (
    <div class="diff">
      <div class="diff-head">
        <span class="diff-name">
          {choice && <Checkbox label={`Include ${label}`} {...choice} />}
          <Icon name={OPERATION_ICONS[diff.operation]} />
          <span>{label}</span>
        </span>
        <span class="muted">
          {diff.operation}
          {diff.renamedFrom && ` from ${visibleLine(diff.renamedFrom)}`} +{diff.added} −{diff.removed}
        </span>
        <Button kind="link" onPress={onOpen}>
          Open Diff
        </Button>
      </div>
      <DiffLines diff={diff} />
    </div>
  );
}

export function DiffLines({ diff }: { diff: FileDiff }) {
  // Carriage returns are noise where every line has one, and part of the change anywhere else.
  const allCrlf = diff.lines.every((line) => kindOf(line) === 'hunk' || line.endsWith('\r'));
  return (
    <>
      {diff.lines.length > 0 && (
        <div
          class="diff-lines"
          role="group"
          aria-label={`Changes to ${visibleLine(diff.label)}`}
          tabIndex={0}
        >
          {diff.lines.map((line) => (
            <div class={kindOf(line)}>{visibleBlock(allCrlf ? line.replace(/\r$/, '') : line)}</div>
          ))}
        </div>
      )}
      {diff.omitted && <p class="muted">{visibleLine(diff.omitted)}</p>}
    </>
  );
}
