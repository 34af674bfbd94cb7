import { isAbsolute } from 'node:path';
import { notablePaths, type Entry } from '../../core/entries';
import { isInside } from '../../core/paths';
import type { Receipt } from '../../core/receipt';
import { UserError } from '../../platform/errors';
import type { UndoPreview, UndoRequest } from '../../protocol/undo';
import type { RunGuard } from '../../runguard/runguard';
import type { BlobStore } from '../../runguard/store';
import { writeEntries } from '../../runguard/write-entries';
import { counted } from '../../text/storage-text';
import type { Assessor } from '../assess/assessor';
import type { Receipts } from '../receipts/receipts';
import type { Authorship } from '../state/authorship';
import type { EditorSessions } from '../state/editor-sessions';
import type { WorkspaceInfo } from '../state/workspace-info';
import { planUndo, type Plan } from './plan';
import { previewOf } from './preview';
import { select, type Selection } from './selection';

export interface UndoParts {
  workspaceInfo: WorkspaceInfo;
  assessor: Assessor;
  runGuard: RunGuard;
  store: BlobStore;
  editors: EditorSessions;
  receipts: Receipts;
  authorship: Authorship;
}

/** Matches no content, so that a file on record with it is nobody's but the person's. */
const NO_AGENTS_WORK: Entry = { type: 'file', mode: 0, size: 0, hash: 'undone' };
const STALE = 'Nothing was undone, because the files have changed since the preview. Look at it again.';

export async function previewUndo(request: UndoRequest, parts: UndoParts): Promise<UndoPreview> {
  const selection = await selectionFor(request, parts);
  return previewOf(selection, planFor(selection, request, parts), parts.workspaceInfo.label);
}

/** An undo has a receipt of exactly what it wrote, so undoing that is the redo. */
export async function undo(
  request: UndoRequest & { revision?: string; skipConflicts?: boolean },
  parts: UndoParts,
  confirm: (question: string) => Promise<void>,
): Promise<Receipt> {
  const { assessor, runGuard, store, editors, receipts, authorship } = parts;
  const selection = await selectionFor(request, parts);
  const plan = planFor(selection, request, parts);
  if (request.revision !== undefined && request.revision !== plan.revision) throw new UserError(STALE);
  const remarks = remarksOn(plan, request.skipConflicts, parts);
  const summary = `${selection.verb} ${receipts.name(notablePaths(plan.writes))}`;
  await confirm(`${summary}, of ${selection.subject}?`);
  if (!(await editors.flush()))
    throw new UserError(
      'Nothing was undone, because the editor did not say in time which files are unsaved.',
    );

  const draft = await receipts.draft({
    ...{
      agent: 'user',
      kind: 'undo',
      learnt: 'stated',
      effects: [],
      terms: assessor.policyContext(),
      summary,
    },
    decision: { verdict: 'ALLOW', rule: 'user', reason: `The user asked to undo ${selection.subject}.` },
  });
  const receipt: Receipt = {
    ...draft,
    undoes: selection.undoes,
    checkpoint: { at: draft.at },
    dispatch: { at: draft.at, by: 'sink' },
    outcome: 'kept',
    detail: remarks.join(' ') || undefined,
  };
  const paths = plan.writes.map(({ path }) => path);
  const failures = await runGuard.writeAsPerson(paths, () => {
    // Confirming takes time, so the plan is made again where nothing can come between it and the writes.
    const { revision, writes, read } = planFor(selection, request, parts);
    if (revision !== plan.revision) throw new UserError(STALE);
    for (const entry of writes.flatMap(({ before, after }) => [before, after])) {
      if (entry?.type !== 'file' || store.has(entry.hash ?? '')) continue;
      const content = read(entry);
      if (!content) throw new UserError(STALE);
      store.put(content);
    }
    for (const path of paths) authorship.amend(path, NO_AGENTS_WORK);
    receipts.journal(receipts.withChanges(receipt, { kept: writes, restored: [] }));
    return writeEntries(writes, (hash) => store.get(hash));
  });
  const failed = new Set(failures.map(({ path }) => path));
  const failure = failures[0] && `${receipts.name([...failed])} could not be written: ${failures[0].cause}.`;
  return receipts.file(
    receipts.withChanges(
      failure ? { ...receipt, incomplete: true, detail: [failure, ...remarks].join(' ') } : receipt,
      { kept: plan.writes.filter(({ path }) => !failed.has(path)), restored: [] },
    ),
  );
}

async function selectionFor(
  request: UndoRequest,
  { receipts, workspaceInfo }: UndoParts,
): Promise<Selection> {
  const selection = await select(request, receipts);
  const steps = selection.batches.flat();
  for (const chosen of request.paths ?? [])
    if (!isAbsolute(chosen) || !steps.some(({ path }) => isInside(path, chosen)))
      throw new UserError(`${workspaceInfo.label(chosen)} is not among the changes of ${selection.subject}.`);
  return selection;
}

const planFor = (
  { batches }: Selection,
  { paths }: UndoRequest,
  { store, editors, workspaceInfo }: UndoParts,
) => planUndo(batches, paths, { store, isUnsaved: editors.isUnsaved, label: workspaceInfo.label });

/** What the receipt should say of a plan. Refuses one that must not be carried out. */
function remarksOn(
  { items, writes, notes }: Plan,
  skipConflicts = false,
  { receipts, workspaceInfo }: UndoParts,
) {
  const pathsIn = (state: string) => items.filter((item) => item.state === state).map(({ path }) => path);
  const [conflicts, merged] = [pathsIn('conflict'), pathsIn('merged')];
  const first = items.find(({ state }) => state === 'conflict');
  if (first && (!skipConflicts || writes.length === 0)) {
    const others = conflicts.length > 1 ? ` There are ${counted(conflicts.length, 'conflict')} in all.` : '';
    const offer = writes.length > 0 ? ' To undo the other files, skip the conflicts (--skip-conflicts).' : '';
    throw new UserError(
      `Nothing was undone, because of a conflict in ${workspaceInfo.label(first.path)}: ${first.cause}.${others}${offer}`,
    );
  }
  if (writes.length === 0)
    throw new UserError(['There is nothing to undo: no file would change.', ...notes].join(' '));
  return [
    ...(merged.length > 0 ? [`Later edits to ${receipts.name(merged)} were kept.`] : []),
    ...(first ? [`Left alone because of a conflict: ${receipts.name(conflicts)}.`] : []),
    ...notes,
  ];
}
