import type { CheckpointStatus } from '../core/checkpoint-status';

export const EXPIRED = "past the policy's storage.days or storage.quota";
export const NOT_CHECKPOINTED = 'Too large, or past the quota: a change to these cannot be undone.';
export const UNCHECKED = 'The disk was too full to check this action. A later entry will say what it did.';

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export function sizeText(bytes: number): string {
  const units = ['bytes', 'KB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export const usageText = ({ bytes, quota }: CheckpointStatus): string =>
  `Checkpoints use ${sizeText(bytes)} of ${sizeText(quota)}.`;

export const progressText = ({ paths }: CheckpointStatus): string =>
  `${counted(paths, 'path')} so far. A command that writes waits for it.`;

export const unstoredText = ({ unstored }: CheckpointStatus): string =>
  `No checkpoint holds ${counted(unstored, 'file')}: too large, or past the quota. A change there cannot be undone.`;
