import type { AgentId } from '../../core/hook';

/** Whether a command that Firebreak cannot read runs once and confined, or is tried and then run. */
export interface Wrapping {
  /** `upgradable`: connecting again would switch it on. */
  state: 'on' | 'upgradable' | 'off';
  note: string;
}

/** Whether an agent's hooks will reach Firebreak. */
export interface AgentHealth {
  id: AgentId;
  name: string;
  /** `not-firing`: Firebreak's hooks are in its settings, but `problems` says why they will not run. */
  state: 'connected' | 'not-connected' | 'not-firing';
  problems: string[];
  /** In any workspace. */
  lastHeard?: string;
  blindSpots: string[];
  /** Only for an agent that is connected. */
  wrapping?: Wrapping;
}

export const HEALTH_WORDS: Record<AgentHealth['state'], string> = {
  connected: 'connected',
  'not-connected': 'not connected',
  'not-firing': 'set up, but not guarded',
};
