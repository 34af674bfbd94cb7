import type { ProgramTable } from '../../call';

export const FILE_PROGRAMS: ProgramTable[] = [];
