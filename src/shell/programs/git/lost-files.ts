import { isUnknown } from '../../call';
import type { Options } from '../../options';
import type { Git, Sweep } from './repository';

export const EVERYTHING = [':/'];
export const PATHSPEC_FILE = 'pathspec-from-file= pathspec-file-nul';

/** Each comparison costs a process. Past this many, the work is taken for a person's. */
export const MAX_COMPARISONS = 40;

interface Change {
  /** From the top of the working tree. */
  name: string;
  /** Git's status letters for the index and the working tree. */
  staged: string;
  unstaged: string;
}

export function cannotTell(git: Git): void {
  if (git.earlier.made === 'clone') return;
  git.call.hazard(
    'loses-work',
    'This Git command discards work, and what it would discard cannot be found out beforehand.',
    'Run it as a command of its own, inside the repository, and name existing revisions and paths in full.',
  );
}

/** The pathspecs given. Those that cannot be known may match anything. */
export function pathspecsOf(git: Git, options: Options, operands = options.operands): string[] {
  const file = options.value('pathspec-from-file');
  if (file === undefined) return operands.some(isUnknown) ? EVERYTHING : operands;
  if (file !== '-') git.call.read(file);
  const text = file === '-' ? git.call.input.text : git.call.textOf(file);
  return text === undefined || /["\0]/.test(text) ? EVERYTHING : text.split(/\r?\n/).filter(Boolean);
}

export function changesIn(git: Git, pathspecs: string[], shown = ['-uno']): Change[] | undefined {
  return git
    .list('status', '--porcelain', '-z', '--ignore-submodules', '--no-renames', ...shown, '--', ...pathspecs)
    ?.map((entry) => ({ name: entry.slice(3), staged: entry.charAt(0), unstaged: entry.charAt(1) }));
}

/** The files that adding these pathspecs would start to track, or would stage anew if `modified`. */
export function addable(git: Git, pathspecs: string[], which: { ignored: boolean; modified?: boolean }) {
  const filters = [...(which.ignored ? [] : ['--exclude-standard']), ...(which.modified ? ['-m'] : [])];
  return git.list('ls-files', '-z', '--full-name', '-o', ...filters, '--', ...pathspecs);
}

function discard(git: Git, name: string): void {
  const path = git.path(name);
  const kind = git.call.kindOf(path, { follow: false });
  // Git replaces a link or a folder that is in the way; it does not write through it.
  if (kind === 'file') git.call.write(path, { discards: true });
  else if (kind) git.call.remove(path, { recursive: true });
}

export function removeAll(git: Git, names: string[] | undefined): void {
  if (!names) return cannotTell(git);
  for (const name of names) git.call.remove(git.path(name.replace(/\/$/, '')), { recursive: true });
}

/** Content that only the index holds: the file has changed again since it was staged. */
export function losesStaged(git: Git, changes: Change[]): void {
  const lost = changes
    .filter(({ staged, unstaged }) => /[MAT]/.test(staged) && /[MDT]/.test(unstaged))
    .find(({ name }, index) => {
      const text = index < MAX_COMPARISONS ? git.ask('cat-file', 'blob', `:0:${name}`) : undefined;
      return text === undefined || !git.call.isAgentsWork(git.path(name), text);
    });
  if (lost)
    git.call.hazard(
      'loses-work',
      `It would discard the staged version of ${lost.name}, which no agent wrote and which exists nowhere else.`,
      'Keep it with `git stash`, or ask the user.',
    );
}

/** Call before reporting a sweep's own losses: accounts for what earlier parts of the line did. */
export function sweeps(git: Git, sweep: Sweep): void {
  if (git.repository && git.call.changedBefore(git.repository.root) && git.earlier.made !== 'clone')
    git.call.opaque('an earlier part of the line changes which files Git would discard');
  for (const { to, report } of git.earlier.exposed) if (to.includes(sweep)) report();
}

/** Notes that changes leave the index, so that a later checkout or clean can reach them. */
export function unstages(git: Git, pathspecs: string[], untracks = false): void {
  const report = (reached: (change: Change) => boolean) => () => {
    const changes = changesIn(git, pathspecs);
    if (!changes) return cannotTell(git);
    for (const { name } of changes.filter(reached)) discard(git, name);
  };
  git.earlier.exposed.push(
    { to: ['unstaged'], report: report(({ staged }) => !untracks && staged !== 'A') },
    { to: ['untracked'], report: report(({ staged }) => untracks || staged === 'A') },
  );
  if (untracks)
    git.earlier.exposed.push({
      to: ['untracked'],
      report: () => git.call.opaque('an earlier part of the line stops tracking files'),
    });
}

/** Files go back to what the index holds. */
export function restoresFromIndex(git: Git, pathspecs: string[]): void {
  sweeps(git, 'unstaged');
  const changes = changesIn(git, pathspecs);
  if (!changes) return cannotTell(git);
  for (const { name, unstaged } of changes) if (unstaged !== ' ') discard(git, name);
}

interface Restore {
  /** By default HEAD itself moves, and the files that it takes along are Git's own writes. */
  pathspecs?: string[];
  /** Files that the revision lacks stay. */
  overlay?: boolean;
  keepsIndex?: boolean;
  /** Git refuses to overwrite unstaged changes, as in `reset --merge`. */
  keepsUnstaged?: boolean;
}

/** Files go back to what a revision holds. */
export function restoresFrom(git: Git, revision: string, how: Restore = {}): void {
  const { pathspecs = [], overlay, keepsIndex, keepsUnstaged } = how;
  sweeps(git, 'tracked');
  const changes = changesIn(git, pathspecs);
  const differences =
    revision === 'HEAD' ? new Map<string, string>() : differencesTo(git, revision, pathspecs);
  if (!changes || !differences) return cannotTell(git);

  const isAbsent = ({ name, staged, unstaged }: Change) =>
    differences.has(name) ? differences.get(name) === 'D' : /^(A[^AU]| A)$/.test(staged + unstaged);
  const reached = changes.filter(
    (change) => !(overlay && isAbsent(change)) && !(keepsUnstaged && change.staged === ' '),
  );
  if (!keepsIndex) losesStaged(git, reached);
  for (const change of reached) {
    if (isAbsent(change)) removeAll(git, [change.name]);
    else discard(git, change.name);
  }
  for (const [name, difference] of differences) {
    if (!how.pathspecs) {
      // An untracked file in the way is overwritten.
      if (difference === 'A' && !keepsUnstaged) discard(git, name);
    } else if (difference !== 'D') git.call.write(git.path(name), { discards: true });
    else if (!overlay) removeAll(git, [name]);
  }
}

/** How a revision's files differ from HEAD's, as Git's status letters by name. */
function differencesTo(git: Git, revision: string, pathspecs: string[]): Map<string, string> | undefined {
  const tree = git.idOf(revision, 'tree');
  const flags = ['-r', '-z', '--name-status', '--no-renames', '--ignore-submodules'];
  const fields = tree && git.list('diff-tree', ...flags, 'HEAD', tree, '--', ...pathspecs);
  if (!fields) return undefined;
  return new Map(fields.flatMap((name, at) => (at % 2 ? [[name, fields[at - 1] ?? ''] as const] : [])));
}
