import { join } from 'node:path';
import { TRACKING } from '../../../core/git/settings';
import type { Options } from '../../options';
import type { Git, Subcommands } from './repository';
import { normalKey } from './settings';

const QUERIES = ['get', 'get-all', 'get-regexp', 'get-urlmatch', 'get-color', 'get-colorbool', 'list'];
const CHANGES = ['replace-all', 'add', 'unset', 'unset-all', 'rename-section', 'remove-section', 'edit'];

function config(git: Git, options: Options): void {
  const { call } = git;
  const [first = ''] = options.operands;
  const verb = /^(get|list|set|unset|rename-section|remove-section|edit)$/.test(first) ? first : undefined;
  const [key = '', value] = options.operands.slice(verb ? 1 : 0);
  const file = options.value('file') ?? call.variable('GIT_CONFIG');
  const changes = verb
    ? !QUERIES.includes(verb)
    : options.has(...CHANGES) || (value !== undefined && !options.has(...QUERIES));
  // A remote's place can be taken by a URL, and a later plain push would go there.
  const namesUrl = /remote$/i.test(key) && /[:/]/.test(value ?? '');

  if (verb === 'edit' || options.has('edit')) call.opaque('git config runs an editor');
  if (!changes) return void (file !== undefined && file !== '-' && call.read(file));
  if (file !== undefined) call.write(file);
  else if (options.has('global')) call.write(join(call.home, '.gitconfig'));
  else if (options.has('system')) call.write('/etc/gitconfig');
  else if (
    TRACKING.test(normalKey(key)) &&
    !namesUrl &&
    verb !== 'rename-section' &&
    !options.has('rename-section')
  )
    git.writes();
  else git.writesSettings();
}

export const CONFIG: Subcommands = {
  config: {
    options: `global system local worktree f|file= ${[...QUERIES, ...CHANGES].join(' ')} l|list e|edit fixed-value
      t|type= bool int bool-or-int bool-or-str path expiry-date z|null name-only includes show-origin show-scope
      default= all regexp value= url= append comment= show-names`,
    read: config,
  },
};
