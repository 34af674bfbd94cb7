import type { Options } from '../../options';
import { movesRefs, usesHelpers } from './configured';
import { branchRef, changesRef, replacesRef, seenFrom } from './lost-commits';
import { readsFiles } from './recording';
import type { Git, Subcommands } from './repository';

const FILTERS = ['contains', 'no-contains', 'merged', 'no-merged', 'points-at'];
const LISTING = `${FILTERS.map((name) => `${name}=`).join(' ')} l|list column=? sort= format= color=? i|ignore-case
  omit-empty create-reflog`;

function branch(git: Git, options: Options): void {
  const { operands } = options;
  const forced = options.has('force', 'D', 'M', 'C');
  const [first, second] = operands;
  if (options.has('delete', 'D')) {
    for (const name of operands) {
      if (options.has('remotes')) changesRef(git, `refs/remotes/${name}`);
      else if (forced) replacesRef(git, branchRef(name));
      else changesRef(git, branchRef(name));
    }
  } else if (options.has('move', 'M', 'copy', 'C')) {
    if (first === undefined) return;
    const [from, to] =
      second === undefined ? [git.head, branchRef(first)] : [branchRef(first), branchRef(second)];
    // A new repository has no commits but those of the branch that is being renamed.
    if (forced && from !== to && git.earlier.made !== 'init') replacesRef(git, to, from);
    if (options.has('move', 'M')) changesRef(git, from);
    changesRef(git, to);
  } else if (options.has('edit-description')) usesHelpers(git, 'editor');
  else if (!options.has('set-upstream-to', 'unset-upstream')) {
    if (first === undefined || options.has('list', 'show-current', ...FILTERS)) return;
    if (forced) replacesRef(git, branchRef(first), second ?? 'HEAD');
  }
  movesRefs(git);
}

function tag(git: Git, options: Options): void {
  const [name, target = 'HEAD'] = options.operands;
  if (options.has('verify')) return usesHelpers(git, 'signer');
  if (name === undefined || (!options.has('delete') && options.has('list', 'n', ...FILTERS))) return;
  movesRefs(git);
  if (options.has('delete')) return options.operands.forEach((each) => replacesRef(git, `refs/tags/${each}`));
  usesHelpers(
    git,
    'signer',
    ...(options.has('edit') || !options.has('message', 'file') ? (['editor'] as const) : []),
  );
  readsFiles(git, options.values('file'));
  if (options.has('force')) replacesRef(git, `refs/tags/${name}`, target);
}

function updateRef(git: Git, options: Options): void {
  const [name, target] = options.operands;
  movesRefs(git);
  if (options.has('stdin')) {
    git.call.opaque('git update-ref takes its changes from its input');
    for (const [, ref = ''] of git.call.input.text?.matchAll(/^delete (\S+)/gm) ?? []) replacesRef(git, ref);
  }
  if (name === undefined) return;
  if (name !== 'HEAD' && !name.startsWith('refs/'))
    git.call.opaque('git update-ref writes a file of that name');
  for (const ref of name === 'HEAD' ? git.heads : [name])
    replacesRef(git, ref, options.has('d') ? undefined : target && seenFrom(git.head, target));
}

export const REFS: Subcommands = {
  branch: {
    options: `v|verbose q|quiet t|track=? u|set-upstream-to= unset-upstream r|remotes abbrev=? a|all d|delete D
      m|move M c|copy C show-current edit-description f|force ${LISTING}`,
    read: branch,
  },
  tag: {
    options: `n=? d|delete v|verify a|annotate m|message= F|file= e|edit s|sign cleanup= u|local-user= f|force
      trailer= ${LISTING}`,
    read: tag,
  },
  'update-ref': { options: 'm= d deref z stdin create-reflog', read: updateRef },
  'symbolic-ref': {
    options: 'q|quiet d|delete short recurse m=',
    read(git, options) {
      const [name = '', target] = options.operands;
      if (target === undefined && !options.has('delete')) return;
      git.call.opaque('git symbolic-ref changes what a ref stands for');
      if (name === 'HEAD' && target) git.earlier.heads.add(target);
    },
  },
  'pack-refs': { options: 'all prune auto include= exclude=', read: movesRefs },
};
