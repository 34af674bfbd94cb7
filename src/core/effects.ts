/** Each list runs from the least to the most dangerous; the policy table relies on that order. */
export const OPERATIONS = ['read', 'create', 'modify', 'delete'] as const;
export const PATH_CLASSES = ['scratch', 'workspace', 'sensitive', 'outside', 'protected'] as const;
export const VERDICTS = ['ALLOW', 'QUARANTINE', 'BLOCK'] as const;

export type Operation = (typeof OPERATIONS)[number];
export type PathClass = (typeof PATH_CLASSES)[number];
export type Verdict = (typeof VERDICTS)[number];

export interface FileEffect {
  kind: 'file';
  operation: Operation;
  /** Absolute, with `..` and symlinks resolved. */
  path: string;
  class: PathClass;
  directory?: boolean;
  /** A command names it for deletion, but nothing is there. */
  absent?: boolean;
  /** One half of a rename: the content lives on under another name. */
  renamed?: boolean;
  /** The file belongs to Firebreak, or the change would switch Firebreak off. */
  tampers?: boolean;
  outOfScope?: boolean;
  /** The kind of a person's work that this would destroy. */
  loses?: 'uncommitted' | 'unsaved';
  /** No checkpoint could bring the old content back. */
  irrecoverable?: boolean;
}

export interface NetworkEffect {
  kind: 'network';
  host: string;
  port?: number;
  /** A plain fetch or install from a host that the user has approved. */
  approved?: boolean;
  /** It uploads, or changes something at the other end. */
  sends?: boolean;
  /** The request carries a secret's content. */
  carriesSecret?: boolean;
}

export const HAZARDS = [
  'tamper',
  'destroys-system',
  'policy-block',
  'unmeasured',
  'partly-measured',
  'irreversible',
  'loses-work',
  'policy-quarantine',
  'needs-review',
  // Reading could not find every effect.
  'opaque',
  // Unknown effects that the user has chosen to accept. No rule stops this one.
  'trusted',
] as const;
export type Hazard = (typeof HAZARDS)[number];

/** A danger that is not one operation on one file. */
export interface HazardEffect {
  kind: 'hazard';
  hazard: Hazard;
  /** One sentence that says what would happen. */
  detail: string;
  /** One sentence that gives a safe way forward. */
  advice?: string;
}

export type Effect = FileEffect | NetworkEffect | HazardEffect;

export interface Decision {
  verdict: Verdict;
  /** The table cell (`matrix.delete.protected`) or tightening rule that decided. */
  rule: string;
  reason: string;
}

export const isWrite = (effect: Effect): effect is FileEffect =>
  effect.kind === 'file' && effect.operation !== 'read';

export const hasHazard = (effects: readonly Effect[], kind: Hazard): boolean =>
  effects.some((effect) => effect.kind === 'hazard' && effect.hazard === kind);

export const onlyReads = (effects: readonly Effect[]): boolean =>
  effects.every((effect) => effect.kind === 'file' && effect.operation === 'read');

export const isStricter = (a: Verdict, b: Verdict): boolean => VERDICTS.indexOf(a) > VERDICTS.indexOf(b);

export const strictest = (a: Verdict, b: Verdict): Verdict => (isStricter(b, a) ? b : a);

export const hazard = (kind: Hazard, detail: string, advice?: string): HazardEffect => ({
  kind: 'hazard',
  hazard: kind,
  detail,
  ...(advice && { advice }),
});
