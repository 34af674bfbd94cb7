import { homedir } from 'node:os';
import type { Effect } from '../../core/effects';
import type { Measurement } from '../../core/measurement';
import { labelOf } from '../../core/paths';
import type { Receipt } from '../../core/receipt';
import type { Connection } from '../../protocol/panel/panel-messages';

type Label = (path: string) => string;

const labeller = (roots: string[]): Label => {
  const places = { roots, home: homedir() };
  return (path) => labelOf(path, places);
};

/** The receipt with its paths as a person would write them. */
export function labelledReceipt(receipt: Receipt, roots: string[]): Receipt {
  const label = labeller(roots);
  return {
    ...labelled(receipt, label),
    kept: receipt.kept.map(label),
    restored: receipt.restored.map(label),
    notCheckpointed: receipt.notCheckpointed && {
      ...receipt.notCheckpointed,
      paths: receipt.notCheckpointed.paths.map(label),
    },
  };
}

/** The same for the pending items. */
export function labelledConnection(connection: Connection): Connection {
  if (connection.kind !== 'up') return connection;
  const { status } = connection;
  const label = labeller(status.roots);
  return { kind: 'up', status: { ...status, pending: status.pending.map((item) => labelled(item, label)) } };
}

function labelled<Item extends { effects: Effect[]; measurement?: Measurement }>(
  item: Item,
  label: Label,
): Item {
  const { effects, measurement } = item;
  return {
    ...item,
    effects: effects.map((effect) =>
      effect.kind === 'file' ? { ...effect, path: label(effect.path) } : effect,
    ),
    measurement: measurement && {
      ...measurement,
      created: measurement.created.map(label),
      modified: measurement.modified.map(label),
      deleted: measurement.deleted.map(label),
      attempts: measurement.attempts.map((attempt) => ({ ...attempt, path: label(attempt.path) })),
      secretsRead: measurement.secretsRead.map(label),
      secretsSent: measurement.secretsSent.map(label),
    },
  };
}
