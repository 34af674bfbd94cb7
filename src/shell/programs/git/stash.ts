import type { Options } from '../../options';
import { checksOut, movesRefs, usesHelpers } from './configured';
import { branchRef } from './lost-commits';
import { MAX_COMPARISONS, PATHSPEC_FILE } from './lost-files';
import { HISTORY_READER } from './readers';
import { readsFiles } from './recording';
import type { Git, Subcommand, Subcommands } from './repository';

const RAW_ENTRY = /:\d+ \d+ \w+ (\w+) ([A-Z])\d*\0([^\0]+)\0/g;

/** The files that a stash holds: its working tree, its index and its untracked files. */
function filesIn(git: Git, stash: string): { blob: string; name: string }[] | undefined {
  const [, base, index, untracked] =
    git.ask('rev-list', '--parents', '-1', stash, '--')?.trim().split(' ') ?? [];
  if (!base || !index) return undefined;
  const listings = [[base, stash], [base, index], ...(untracked ? [['--root', untracked]] : [])].map(
    (trees) => git.ask('diff-tree', '-r', '-z', '--raw', '--no-renames', '--no-commit-id', ...trees, '--'),
  );
  if (listings.includes(undefined)) return undefined;
  return [...listings.join('').matchAll(RAW_ENTRY)]
    .filter(([, , status]) => status !== 'D')
    .map(([, blob = '', , name = '']) => ({ blob, name }));
}

/** Whether all that these stashes hold is an agent's work, or exists elsewhere. */
function areExpendable(git: Git, stashes: string[], elsewhere: 'HEAD' | 'HEAD or tree'): boolean {
  let comparisons = 0;
  const isExpendable = ({ blob, name }: { blob: string; name: string }) => {
    const text = ++comparisons > MAX_COMPARISONS ? undefined : git.ask('cat-file', 'blob', blob);
    if (text === undefined) return false;
    return (
      (elsewhere === 'HEAD or tree' && git.call.textOf(git.path(name)) === text) ||
      git.call.isAgentsWork(git.path(name), text) ||
      git.ask('rev-parse', '--verify', '-q', `HEAD:${name}`)?.trim() === blob
    );
  };
  return stashes.length > 0 && stashes.every((stash) => filesIn(git, stash)?.every(isExpendable));
}

function named(git: Git, name = '0'): string[] {
  const id = git.idOf(/^\d+$/.test(name) ? `refs/stash@{${name}}` : name);
  return id ? [id] : [];
}

function losesStash(git: Git): void {
  git.call.hazard(
    'loses-work',
    'It would discard stashed changes that may exist nowhere else.',
    'Leave the stash in place, or bring it back with `git stash pop`.',
  );
}

function changesStash(git: Git): void {
  git.earlier.stashChanged = true;
  git.earlier.dropped.add('refs/stash');
  git.earlier.grown.add('refs/stash');
}

function drops(git: Git, stashes: () => string[]): void {
  // After another Git step, the working tree may no longer hold what it holds now.
  const elsewhere = git.earlier.wrote ? 'HEAD' : 'HEAD or tree';
  if (git.earlier.stashChanged || !areExpendable(git, stashes(), elsewhere)) losesStash(git);
  movesRefs(git);
  changesStash(git);
}

/** The stash goes, and its changes live on only in the working tree. */
function pops(git: Git, name: string | undefined): void {
  const isShifted = git.earlier.stashChanged;
  usesHelpers(git, 'merge');
  checksOut(git);
  changesStash(git);
  git.earlier.exposed.push({
    to: ['unstaged', 'tracked', 'untracked'],
    report: () => {
      if (isShifted || !areExpendable(git, named(git, name), 'HEAD')) losesStash(git);
    },
  });
}

const PUSH: Subcommand = {
  options: `k|keep-index S|staged p|patch q|quiet u|include-untracked a|all m|message= ${PATHSPEC_FILE}`,
  read(git: Git, options: Options) {
    readsFiles(git, options.values('pathspec-from-file'));
    if (options.has('all')) git.call.opaque('git stash --all takes ignored files away too');
    if (options.has('patch')) usesHelpers(git, 'diff', 'editor');
    checksOut(git, 'post-index-change');
    changesStash(git);
  },
};

export const STASH: Subcommands = {
  stash: {
    ...PUSH,
    verbs: {
      'push save': PUSH,
      'list show': HISTORY_READER,
      create: { loose: true, uses: ['index'], read: (git) => git.writes() },
      store: {
        options: 'm|message= q|quiet',
        read(git) {
          movesRefs(git);
          changesStash(git);
        },
      },
      apply: {
        options: 'q|quiet index',
        uses: ['merge'],
        read: (git) => checksOut(git, 'post-index-change'),
      },
      pop: { options: 'q|quiet index', read: (git, { operands }) => pops(git, operands[0]) },
      branch: {
        read(git, { operands: [name = '', stash] }) {
          git.earlier.heads.add(branchRef(name));
          pops(git, stash);
        },
      },
      drop: { options: 'q|quiet', read: (git, { operands }) => drops(git, () => named(git, operands[0])) },
      clear: {
        read: (git) => drops(git, () => git.ask('rev-list', '-g', 'refs/stash', '--')?.match(/\w+/g) ?? []),
      },
    },
  },
};
