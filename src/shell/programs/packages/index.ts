import type { ProgramTable } from '../../call';

export const PACKAGE_PROGRAMS: ProgramTable[] = [];
