import type { FileDiff } from '../../core/file-diff';
import type { Receipt } from '../../core/receipt';
import type { TimelineFilter } from '../../core/timeline';
import type { ExportFormat, RunSummary } from '../timeline-api';
import type { UndoPreview, UndoRequest } from '../undo';

/** The timeline's part of the panel's state. */
export interface TimelineState {
  /** Newest first, with paths as a person would write them. */
  receipts: Receipt[];
  moreReceipts: boolean;
  filter: TimelineFilter;
  /** The filter's matches are not in yet: `receipts` are the earlier ones. */
  searching?: boolean;
  agents: string[];
  /** The one open summary, of the run that `id` names or belongs to. Empty while it is added up. */
  summary?: { id: string; value?: RunSummary; failure?: string };
  /** Why the receipts could not be read. */
  receiptsFailure?: string;
  /** The diffs of the one receipt that shows them. `note` says why some or all are missing. */
  receiptDiffs?: { id: string; diffs: FileDiff[]; note?: string };
  /** The undo being previewed, or why it cannot be. */
  undo?: { request: UndoRequest; preview?: UndoPreview; failure?: string };
}

export type TimelineRequest =
  | { type: 'showMore' | 'closeUndo' | 'listAgents' }
  | { type: 'filter'; filter: TimelineFilter }
  | { type: 'openChanges'; id: string; path?: string }
  | { type: 'export'; id: string; format: ExportFormat }
  /** Without an id, hides them. */
  | { type: 'showDiffs' | 'showSummary'; id?: string }
  | { type: 'previewUndo'; request: UndoRequest }
  | { type: 'confirmUndo'; revision: string };
