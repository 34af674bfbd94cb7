import { join } from 'node:path';
import { digestOf } from '../../core/digest';
import { hazard, type Effect, type NetworkEffect } from '../../core/effects';
import type { TrustOffer } from '../../core/measurement';
import { isLoopback } from '../../core/policy/hosts';
import type { Action } from '../../core/proposal';
import { UserError } from '../../platform/errors';
import { readRecord, writeRecord } from '../../platform/records';
import type { TrustedCommand } from '../../protocol/guard-api';

type Approval = TrustedCommand & Pick<TrustOffer, 'scripts'>;

export const commandKey = (command: string, cwd: string | undefined): string =>
  digestOf([command.trim(), cwd]);

/** What remembering covers: a command exactly, plain requests to one local port, a read's files, or a fetch's hosts. */
export function coveredBy(action: Action, effects: readonly Effect[]): Pick<TrustOffer, 'key' | 'summary'> {
  if (action.kind !== 'command')
    return { key: digestOf([action.kind, action.kind === 'tool' ? action : effects]) };
  const port = localPortOf(effects);
  if (port === undefined) return { key: commandKey(action.command, action.cwd) };
  return { key: localPortKey(port), summary: `plain requests to port ${port} on this machine` };
}

const localPortKey = (port: number | undefined) => digestOf(['local port', port]);

/** Remembering lets every confined command reach one host, local port or socket. */
export const hostOffer = ({ host, port }: NetworkEffect): TrustOffer =>
  isLoopback(host)
    ? { key: localPortKey(port), scripts: {}, summary: `connections to port ${port} on this machine` }
    : {
        key: digestOf(['host', host, port]),
        scripts: {},
        summary: `connections to ${host}${port ? `:${port}` : ''}`,
      };

/** The one port on this machine that a wholly read line sends to, if nothing else in it needs an approval. */
function localPortOf(effects: readonly Effect[]): number | undefined {
  const ports = effects.flatMap((effect) => {
    if (effect.kind === 'network')
      return effect.approved ? [] : [isLoopback(effect.host) ? effect.port : undefined];
    return effect.kind === 'file' && ['scratch', 'workspace'].includes(effect.class) ? [] : [undefined];
  });
  return new Set(ports).size === 1 ? ports[0] : undefined;
}

/** What a person has chosen not to be asked about again in this workspace. */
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

  has(key: string): boolean {
    return this.approvals.some((approval) => approval.key === key);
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
      { ...offer, summary: offer.summary ?? summary, at: new Date().toISOString() },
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
  hazard('trusted', 'The user chose to allow this command, so it gets the network and their credentials.'),
];
