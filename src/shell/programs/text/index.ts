import type { ProgramTable } from '../../call';
import { AWK } from './awk';
import { FILTERS } from './filters';
import { INFORMATION } from './information';
import { KEY_TOOLS } from './keys';
import { PATCH } from './patch';
import { PATH_PRINTERS } from './paths';
import { PRINTERS } from './printers';
import { QUERIES } from './queries';
import { READERS } from './readers';
import { SEARCHERS } from './search';
import { SED } from './sed';
import { VIEWERS } from './viewers';
import { WRITERS } from './writers';

export const TEXT_PROGRAMS: ProgramTable[] = [
  PRINTERS,
  PATH_PRINTERS,
  FILTERS,
  READERS,
  WRITERS,
  QUERIES,
  VIEWERS,
  INFORMATION,
  SEARCHERS,
  SED,
  AWK,
  PATCH,
  KEY_TOOLS,
];
