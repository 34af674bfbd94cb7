import type { ProgramTable } from '../../call';
import { FIREBREAK } from './firebreak';
import { CRATES, GEMS, LANGUAGE_PACKAGES, MODULES, NUGET, PHP } from './languages';
import { NODE_PACKAGES, REGISTRY } from './node';
import { CHANNELS, INDEX, PYTHON_PACKAGES } from './python';
import type { Registry } from './registries';
import { SYSTEM_PACKAGES } from './system';

export const PACKAGE_PROGRAMS: ProgramTable[] = [
  NODE_PACKAGES,
  PYTHON_PACKAGES,
  LANGUAGE_PACKAGES,
  SYSTEM_PACKAGES,
  FIREBREAK,
];

export const REGISTRIES: Registry[] = [REGISTRY, INDEX, CHANNELS, CRATES, MODULES, GEMS, PHP, NUGET];
