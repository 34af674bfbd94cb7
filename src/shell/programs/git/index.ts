import type { ProgramTable } from '../../call';

export const GIT_PROGRAMS: ProgramTable[] = [];
