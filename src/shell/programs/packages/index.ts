import type { ProgramTable } from '../../call';
import { FIREBREAK } from './firebreak';
import { LANGUAGE_PACKAGES } from './languages';
import { NODE_PACKAGES } from './node';
import { PYTHON_PACKAGES } from './python';
import { SYSTEM_PACKAGES } from './system';

export const PACKAGE_PROGRAMS: ProgramTable[] = [
  NODE_PACKAGES,
  PYTHON_PACKAGES,
  LANGUAGE_PACKAGES,
  SYSTEM_PACKAGES,
  FIREBREAK,
];
