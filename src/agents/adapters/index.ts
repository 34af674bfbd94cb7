import type { AgentId } from '../../core/hook';
import type { Adapter } from '../adapter';

export const ADAPTERS = {} as Record<AgentId, Adapter>;
