import type { ProgramTable } from '../../call';

export const LAUNCHER_PROGRAMS: ProgramTable[] = [];
