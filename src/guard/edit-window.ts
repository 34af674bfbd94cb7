import { changesBetween, hashOf, reversed, sameEntry } from '../core/entries';
import { ancestry } from '../core/paths';
import type { Entry, PathChange } from '../core/receipt';
import { captureAll, statOf } from '../runguard/capture';
import type { BlobStore } from '../runguard/store';
import { writeEntries, type WriteFailure } from '../runguard/write-entries';
import type { EditPlan } from './survey/edit-plan';
import type { Survey } from './survey/survey';

/** The checkpoint of one edit, which covers its own paths alone. */
export interface EditWindow {
  paths: string[];
  before: [string, Entry][];
  /** Changes made to documents, which reach the disk only when they are saved. */
  buffers: (PathChange & { overUnsaved: boolean })[];
}

export function openEditWindow(
  plan: EditPlan,
  store: BlobStore,
  isUnsaved: (path: string) => boolean,
): EditWindow {
  const own = plan.changes.map((change) => change.path);
  const newFolders = [...new Set(own.flatMap((path) => [...ancestry(path)].slice(1)))].filter(
    (folder) => !statOf(folder),
  );
  const paths = [...new Set([...own, ...newFolders])];
  const before = [...captureAll(paths, (content) => store.put(content))];
  const buffers = plan.changes
    .filter((change) => change.buffer)
    .map(({ path, before, after }) => ({ path, before, after, overUnsaved: isUnsaved(path) }));
  keepContents(
    buffers.map((change) => change.before),
    plan,
    store,
  );
  return { paths, before, buffers };
}

/** Follows a stream: the window still starts at the first chunk's base. */
export function extendEditWindow(window: EditWindow, plan: EditPlan): void {
  for (const buffer of window.buffers)
    buffer.after = plan.changes.find(({ path }) => path === buffer.path)?.after ?? buffer.after;
}

/** What the edit changed. `plan` is the latest one, if the guard has not restarted since. */
export function changesInEditWindow(
  window: EditWindow,
  store: BlobStore,
  plan: EditPlan | undefined,
): PathChange[] {
  const onDisk = changesOnDisk(window, store);
  const saved = new Map(onDisk.map((change) => [change.path, change]));
  if (plan)
    keepContents(
      window.buffers.map((change) => change.after),
      plan,
      store,
    );
  for (const { path, before, after, overUnsaved } of plan ? window.buffers : []) {
    const written = saved.get(path);
    // Undo goes back to the person's unsaved text, not to the older file beneath it.
    if (written && overUnsaved) saved.set(path, { ...written, before });
    else if (!written && !sameEntry(before, after)) saved.set(path, { path, before, after });
  }
  return [...saved.values()];
}

/** Takes back an edit that failed halfway. */
export function rollBack(
  window: EditWindow,
  store: BlobStore,
): { changes: PathChange[]; failures: WriteFailure[] } {
  const changes = changesOnDisk(window, store);
  return { changes, failures: writeEntries(changes.map(reversed), (hash) => store.get(hash)) };
}

/** Takes back what an edit really did to Firebreak's hooks, whatever it had announced. */
export function takeBackTampering(
  window: EditWindow,
  store: BlobStore,
  survey: Survey,
): { changes: PathChange[]; failures: WriteFailure[] } {
  const changes = changesOnDisk(window, store).filter((change) => survey.isDisarmedBy(change));
  return { changes, failures: writeEntries(changes.map(reversed), (hash) => store.get(hash)) };
}

function changesOnDisk({ paths, before }: EditWindow, store: BlobStore): PathChange[] {
  const changes = changesBetween(
    new Map(before),
    captureAll(paths, (content) => store.put(content)),
  );
  store.flush();
  return changes;
}

function keepContents(entries: (Entry | undefined)[], plan: EditPlan, store: BlobStore): void {
  for (const entry of entries) {
    const content = plan.contents.get(hashOf(entry) ?? '');
    if (content) store.put(content);
  }
  store.flush();
}
