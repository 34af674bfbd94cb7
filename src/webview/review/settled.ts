import { useEffect, useState } from 'preact/hooks';
import type { PendingItem } from '../../protocol/guard-api';

/** Longer than it takes to stop a key press that was meant for something else. */
const SETTLE_MS = 800;

export type IsSettled = (item: PendingItem) => boolean;

/** Names one item exactly as it was drawn. */
export const versionOf = ({ id, revision }: PendingItem): string => `${id} ${revision}`;

/** Whether an item has been on the page, unchanged, for long enough to have been seen. */
export function useSettled(items: PendingItem[]): IsSettled {
  const [drawnAt] = useState(() => new Map<string, number>());
  const [, redraw] = useState({});
  const now = performance.now();
  const versions = new Set(items.map(versionOf));
  for (const version of drawnAt.keys()) if (!versions.has(version)) drawnAt.delete(version);
  for (const version of versions) if (!drawnAt.has(version)) drawnAt.set(version, now);

  const nextChange = Math.min(...[...drawnAt.values()].map((at) => at + SETTLE_MS).filter((at) => at > now));
  useEffect(() => {
    if (nextChange === Infinity) return;
    const timer = setTimeout(() => redraw({}), nextChange - performance.now());
    return () => clearTimeout(timer);
  });
  return (item) => (drawnAt.get(versionOf(item)) ?? now) + SETTLE_MS <= now;
}
