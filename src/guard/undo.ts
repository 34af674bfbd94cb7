import { sha256 } from '../core/digest';
import { isRecoverable, notablePaths, reversed, sameEntry } from '../core/entries';
import type { Receipt } from '../core/receipt';
import { UserError } from '../platform/errors';
import { capture } from '../runguard/capture';
import type { RunGuard } from '../runguard/runguard';
import type { BlobStore } from '../runguard/store';
import { writeEntries } from '../runguard/write-entries';
import type { Judge } from './judge';
import type { People } from './people';
import type { Receipts } from './receipts/receipts';

export interface UndoParts {
  judge: Judge;
  runGuard: RunGuard;
  store: BlobStore;
  people: People;
  receipts: Receipts;
}

/** Takes back a receipt's kept changes, or reinstates what RunGuard restored. It has a receipt, so it can be undone too. */
export async function undo(
  id: string,
  { judge, runGuard, store, people, receipts }: UndoParts,
): Promise<Receipt> {
  const original = receipts.get(id);
  const { kept, restored } = receipts.changesOf(original);
  const wanted = restored.length > 0 ? restored : kept.map(reversed);
  if (wanted.length === 0)
    throw new UserError(`Receipt ${original.id} changed no file, so there is nothing to undo.`);

  const refuse = (paths: string[], cause: string) => {
    if (paths.length > 0)
      throw new UserError(`Nothing was undone, because ${receipts.name(paths)} ${cause}.`);
  };
  const paths = wanted.map((change) => change.path);
  refuse(paths.filter(people.isUnsaved), 'has unsaved changes');
  refuse(
    wanted
      .filter(({ before, after }) => !isRecoverable(before) || !isRecoverable(after))
      .map(({ path }) => path),
    'was too large to checkpoint',
  );
  refuse(
    wanted.filter(({ path, before }) => !sameEntry(capture(path, sha256), before)).map(({ path }) => path),
    'has changed since',
  );

  const draft = await receipts.draft({
    ...{ agent: 'user', kind: 'undo', learnt: 'stated', effects: [], terms: judge.terms() },
    summary: `${restored.length > 0 ? 'Reinstate' : 'Undo'} ${receipts.name(notablePaths(wanted))}`,
    decision: { verdict: 'ALLOW', rule: 'user', reason: `The user asked to undo receipt ${original.id}.` },
  });
  const receipt: Receipt = {
    ...draft,
    checkpoint: { at: draft.at },
    dispatch: { at: draft.at, by: 'sink' },
    outcome: 'kept',
  };
  receipts.announce(receipts.withChanges(receipt, { kept: wanted, restored: [] }));
  const failures = await runGuard.writeAsPerson(paths, () => writeEntries(wanted, (hash) => store.get(hash)));
  const done = wanted.filter(({ path }) => !failures.some((failure) => failure.path === path));
  const detail =
    failures[0] &&
    `${receipts.name(failures.map(({ path }) => path))} could not be written: ${failures[0].cause}.`;
  return receipts.file(receipts.withChanges({ ...receipt, detail }, { kept: done, restored: [] }));
}
