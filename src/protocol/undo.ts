import type { FileDiff } from '../core/file-diff';
import type { Receipt } from '../core/receipt';

/** What to undo. */
export interface UndoRequest {
  /** A receipt. With `wholeRun`, it may also be a guarded run or a conversation. */
  id: string;
  /** Takes back the kept changes of every receipt in the run or the conversation. */
  wholeRun?: boolean;
  /** Reverses the latest undo of `id`, or `id` itself if that is an undo. */
  redo?: boolean;
  /** Only what lies at or below these absolute paths. */
  paths?: string[];
  /** By default, what was restored if there is any; with `paths`, either part. */
  part?: 'kept' | 'restored';
}

export interface UndoFile {
  path: string;
  label: string;
  /** `merged` keeps later edits. Only that and `clean` are written. */
  state: 'clean' | 'merged' | 'conflict' | 'unchanged' | 'left-out';
  /** Why it is a conflict, or stays as it is. */
  cause?: string;
  /** What would be written. For a conflict, what has changed since. */
  diff?: FileDiff;
}

export interface UndoPreview {
  /** Names exactly what would be written. An undo that quotes another revision is refused. */
  revision: string;
  verb: 'Undo' | 'Redo' | 'Reinstate';
  /** What is undone, such as "receipt 1f0c…". */
  subject: string;
  /** A long list is cut; the counts are of them all. */
  files: UndoFile[];
  fileCount: number;
  writeCount: number;
  conflictCount: number;
  /** What is left to Git, with the commands to use. */
  notes: string[];
}

export const isWritten = ({ state }: Pick<UndoFile, 'state'>): boolean =>
  state === 'clean' || state === 'merged';

/** Reversing an undo is a redo; reversing a redo or a reinstatement is an undo again. */
export const canBeRedone = ({ kind, summary }: Receipt): boolean =>
  kind === 'undo' && summary.startsWith('Undo ');

export const UNDO_STATE_WORDS: Record<UndoFile['state'], string> = {
  clean: 'no later edits',
  merged: 'merged with later edits',
  conflict: 'conflict',
  unchanged: 'stays',
  'left-out': 'not chosen',
};
