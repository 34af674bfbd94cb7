import { randomBytes, randomUUID } from 'node:crypto';
import { macMatches, macOf } from './digest';

export const CAPABILITY_LIFETIME_MS = 30_000;

export const BOUND_FIELDS = ['run', 'agent', 'policyDigest', 'target', 'prior', 'payload'] as const;

/** Everything that a decision rested on. If any of it changes, the capability is void. */
export type Binding = Record<(typeof BOUND_FIELDS)[number], string>;

export interface Capability {
  id: string;
  expiresAt: number;
  binding: Binding;
  mac: string;
}

export class CapabilityRefused extends Error {
  constructor(readonly fault: 'forged' | 'expired' | 'spent' | keyof Binding) {
    super(FAULTS[fault]);
  }
}

const FAULTS: Record<CapabilityRefused['fault'], string> = {
  forged: 'the capability is not genuine',
  expired: 'the capability expired',
  spent: 'the capability was already used',
  run: 'the guarded run changed after the decision',
  agent: 'the capability belongs to another agent',
  policyDigest: 'the policy changed after the decision',
  target: 'the target changed after the decision',
  prior: 'the file changed after the decision',
  payload: 'the content differs from what was decided',
};

const signedText = ({ id, expiresAt, binding }: Omit<Capability, 'mac'>): string =>
  JSON.stringify([id, expiresAt, BOUND_FIELDS.map((field) => binding[field])]);

/** Issues and redeems one-use capabilities. The key never leaves memory, so a restart voids them all. */
export class CapabilityAuthority {
  private readonly key = randomBytes(32);
  private readonly unspent = new Map<string, number>();

  constructor(private readonly now: () => number = Date.now) {}

  issue(binding: Binding, lifetimeMs = CAPABILITY_LIFETIME_MS): Capability {
    for (const [id, expiresAt] of this.unspent) if (expiresAt <= this.now()) this.unspent.delete(id);
    const envelope = {
      id: randomUUID(),
      expiresAt: this.now() + lifetimeMs,
      binding: { ...binding },
    };
    this.unspent.set(envelope.id, envelope.expiresAt);
    return { ...envelope, mac: macOf(this.key, signedText(envelope)) };
  }

  /** Spends a capability for the write that `actual` describes, or throws. */
  redeem(capability: Capability, actual: Binding): void {
    if (!this.isGenuine(capability)) throw new CapabilityRefused('forged');
    if (capability.expiresAt <= this.now()) throw new CapabilityRefused('expired');
    const changed = BOUND_FIELDS.find((field) => capability.binding[field] !== actual[field]);
    if (changed) throw new CapabilityRefused(changed);
    if (!this.unspent.delete(capability.id)) throw new CapabilityRefused('spent');
  }

  private isGenuine(capability: Capability): boolean {
    try {
      return (
        typeof capability.mac === 'string' && macMatches(this.key, signedText(capability), capability.mac)
      );
    } catch {
      return false;
    }
  }
}
