import type { ProgramTable } from '../../call';

export const REMOTE_PROGRAMS: ProgramTable[] = [];
