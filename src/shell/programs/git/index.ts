import type { ProgramTable } from '../../call';
import { readGit } from './git';
import { rewritesHistory } from './pruning';

export const GIT_PROGRAMS: ProgramTable[] = [
  {
    git: (call) => readGit(call, call.args),
    'git-*': (call) => readGit(call, [call.name.slice('git-'.length), ...call.args]),
    bfg(call) {
      if (!call.args.every((arg) => arg === '--help' || arg === '--version')) rewritesHistory(call);
    },
  },
];
