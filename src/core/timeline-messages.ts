import type { FileDiff } from './protocol';
import type { Receipt } from './receipt';
import type { UndoPreview, UndoRequest } from './undo';

/** The timeline's part of the panel's state. */
export interface TimelineState {
  /** Newest first, with paths as a person would write them. */
  receipts: Receipt[];
  moreReceipts: boolean;
  /** Why the receipts could not be read. */
  receiptsFailure?: string;
  /** The diffs of the one receipt that shows them. `note` says why some or all are missing. */
  receiptDiffs?: { id: string; diffs: FileDiff[]; note?: string };
  /** The undo being previewed, or why it cannot be. */
  undo?: { request: UndoRequest; preview?: UndoPreview; failure?: string };
}

export type TimelineRequest =
  | { type: 'showMore' | 'closeUndo' }
  /** Without an id, hides them. */
  | { type: 'showDiffs'; id?: string }
  | { type: 'previewUndo'; request: UndoRequest }
  | { type: 'confirmUndo'; revision: string };
