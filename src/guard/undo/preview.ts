import { isWritten, type UndoPreview } from '../../protocol/undo';
import { diffOf, sidesOf } from '../receipts/diffs';
import type { Item, Plan } from './plan';
import type { Selection } from './selection';

const FILES_LISTED = 200;
const DIFFS_SHOWN = 50;

/** A folder that merely comes or goes with its files is not worth a row. */
export function notableItems({ items }: Plan): Item[] {
  const isPlainFolder = ({ before, after, left }: Item) =>
    [before, after, left].every((entry) => !entry || entry.type === 'dir');
  const parents = new Set(items.map(({ path }) => path.replace(/[\\/][^\\/]*$/, '')));
  const isImplied = (item: Item) =>
    isPlainFolder(item) && parents.has(item.path) && !item.cause && !(item.before && item.after);
  const notable = items.filter((item) => !isImplied(item));
  return notable.some(isWritten) || !items.some(isWritten) ? notable : items;
}

export function previewOf(
  { verb, subject }: Selection,
  plan: Plan,
  label: (path: string) => string,
): UndoPreview {
  const items = notableItems(plan);
  const conflicts = items.filter(({ state }) => state === 'conflict');
  const written = items.filter(isWritten);
  const listed = new Set([...new Set([...conflicts, ...written, ...items])].slice(0, FILES_LISTED));
  const withDiff = new Set([...conflicts, ...written].slice(0, DIFFS_SHOWN));
  const diffFor = (item: Item) => {
    const change = isWritten(item) ? item : { path: item.path, before: item.left, after: item.before };
    const isReadable = [change.before, change.after].every(
      (side) => side?.type !== 'file' || plan.read(side),
    );
    const [sides] = isReadable ? sidesOf([change], (_path, entry) => plan.read(entry)) : [];
    const diff = sides && diffOf(sides, label);
    return isWritten(item) || diff?.lines.length ? diff : undefined;
  };
  return {
    ...{ verb, subject, revision: plan.revision, notes: plan.notes },
    ...{ fileCount: items.length, writeCount: written.length, conflictCount: conflicts.length },
    files: items
      .filter((item) => listed.has(item))
      .map((item) => ({
        ...{ path: item.path, label: label(item.path), state: item.state, cause: item.cause },
        diff: withDiff.has(item) ? diffFor(item) : undefined,
      })),
  };
}
