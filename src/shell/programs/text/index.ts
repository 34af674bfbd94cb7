import type { ProgramTable } from '../../call';

export const TEXT_PROGRAMS: ProgramTable[] = [];
