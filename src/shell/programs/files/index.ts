import type { ProgramTable } from '../../call';
import { ARCHIVERS } from './archives';
import { COPIERS } from './copy';
import { CREATORS } from './create';
import { DISK_TOOLS } from './disks';
import { MODE_CHANGERS } from './modes';
import { REMOVERS } from './remove';
import { RSYNC } from './rsync';
import { SIGNALLERS } from './signals';
import { SYSTEM_TOOLS } from './system';
import { TAR } from './tar';

export const FILE_PROGRAMS: ProgramTable[] = [
  REMOVERS,
  COPIERS,
  CREATORS,
  MODE_CHANGERS,
  RSYNC,
  TAR,
  ARCHIVERS,
  DISK_TOOLS,
  SYSTEM_TOOLS,
  SIGNALLERS,
];
