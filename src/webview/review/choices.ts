import { useState } from 'preact/hooks';
import type { PendingItem } from '../../protocol/guard-api';
import type { Approval } from '../../protocol/panel/panel-messages';
import { useRemembered } from '../host';
import type { IsSettled } from './settled';

export type Choices = ReturnType<typeof useChoices>;

/** The items that the person has selected, and the files of each that they have left out. */
export function useChoices(items: PendingItem[], isSettled: IsSettled) {
  // Each id's revision when it was selected. That one is approved, so a later one comes back as stale.
  const [selected, setSelected] = useState<Record<string, string | undefined>>({});
  const [stored = '{}', store] = useRemembered('files left out');
  const leftOut = JSON.parse(stored) as Record<string, string[] | undefined>;

  /** Undefined stands for the whole item. */
  function pathsOf({ id, diffs, splittable }: PendingItem): string[] | undefined {
    const paths = diffs.map(({ path }) => path).filter((path) => !leftOut[id]?.includes(path));
    return splittable && paths.length < diffs.length ? paths : undefined;
  }

  // The bar that shows a selection is there only while several items are.
  const selectedRevision = ({ id }: PendingItem) => (items.length > 1 ? selected[id] : undefined);

  return {
    pathsOf,
    selectedRevision,
    selectedApprovals: items.flatMap((item): Approval[] => {
      const revision = selectedRevision(item);
      return revision ? [{ id: item.id, revision, paths: pathsOf(item) }] : [];
    }),
    toggle(item: PendingItem) {
      if (items.length === 1) return;
      const revision = !selected[item.id] && isSettled(item) ? item.revision : undefined;
      setSelected({ ...selected, [item.id]: revision });
    },
    selectAll() {
      if (items.length === 1) return;
      const settled = items.filter(isSettled).map(({ id, revision }) => [id, revision] as const);
      setSelected(Object.fromEntries(settled));
    },
    selectNone: () => setSelected({}),
    toggleFile({ id }: PendingItem, path: string) {
      const paths = leftOut[id] ?? [];
      leftOut[id] = paths.includes(path) ? paths.filter((other) => other !== path) : [...paths, path];
      store(JSON.stringify(Object.fromEntries(items.map((item) => [item.id, leftOut[item.id]]))));
    },
  };
}
