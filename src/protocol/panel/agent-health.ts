import type { AgentId } from '../../core/hook';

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
}

export const HEALTH_WORDS: Record<AgentHealth['state'], string> = {
  connected: 'connected',
  'not-connected': 'not connected',
  'not-firing': 'set up, but not guarded',
};
