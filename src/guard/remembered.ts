import { join } from 'node:path';
import type { Effect } from '../core/effects';
import { hazard } from '../core/effects';
import type { TrustOffer } from '../core/measurement';
import type { TrustedCommand } from '../core/protocol';
import { UserError } from '../platform/errors';
import { readRecord, writeRecord } from '../platform/records';

type Approval = TrustedCommand & Pick<TrustOffer, 'scripts'>;

/** The exact commands that a person has chosen not to be asked about again in this workspace. */
export class Remembered {
  private readonly file: string;
  private approvals: Approval[];

  constructor(
    stateDir: string,
    private readonly onChange: () => void,
  ) {
    this.file = join(stateDir, 'remembered.json');
    this.approvals = readRecord(this.file) ?? [];
  }

  get all(): TrustedCommand[] {
    return this.approvals.map(({ key, summary, at }) => ({ key, summary, at }));
  }

  /** An approval lapses when an agent changes a script that the command names. */
  covers({ key, scripts }: TrustOffer, isAgentsWork: (path: string) => boolean): boolean {
    const approval = this.approvals.find((each) => each.key === key);
    return (
      approval !== undefined &&
      Object.entries(scripts).every(
        ([path, digest]) => approval.scripts[path] === digest || !isAgentsWork(path),
      )
    );
  }

  add(offer: TrustOffer, summary: string): void {
    this.replace([
      ...this.approvals.filter(({ key }) => key !== offer.key),
      { ...offer, summary, at: new Date().toISOString() },
    ]);
  }

  /** Takes a key or the start of one. */
  forget(key: string): void {
    const rest = this.approvals.filter((approval) => !approval.key.startsWith(key));
    if (rest.length === this.approvals.length)
      throw new UserError(`No remembered command has the key ${key}.`);
    this.replace(rest);
  }

  private replace(approvals: Approval[]): void {
    writeRecord(this.file, approvals);
    this.approvals = approvals;
    this.onChange();
  }
}

/** Remembering answers for what cannot be measured, and for secrets that the command loads. Never for a write or a loss. */
export function isWaivable(effect: Effect): boolean {
  if (effect.kind === 'hazard')
    return ['opaque', 'needs-review', 'partly-measured', 'unmeasured'].includes(effect.hazard);
  return effect.kind === 'network' || (effect.operation === 'read' && !effect.tampers);
}

export const waived = (effects: readonly Effect[]): Effect[] => [
  ...effects.filter((effect) => !isWaivable(effect)),
  hazard('trusted', 'The user chose to allow this command, so RunGuard alone checks it.'),
];
