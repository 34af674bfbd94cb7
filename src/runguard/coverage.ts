import { basename, join, sep } from 'node:path';
import type { Classifier } from '../core/classify';
import { AGENT_HOME_FOLDERS, WATCHED_HOME_FILES } from '../core/known-paths';
import { ancestry, below, innermost } from '../core/paths';
import { gitFolders, repositoryOf } from '../platform/git';
import { launcherPath } from '../platform/launcher';
import { resolveEntry, resolvePath } from '../platform/resolve-path';
import { statOf } from './capture';
import { hookFilesOf } from './hook-files';
import type { Coverage } from './tracker';
import { DRAFT_ENDING } from './write-entries';

/** Of a Git folder: refs, hooks and config. `objects` itself is listed so that its loss shows. */
const COVERED_IN_GIT =
  /^(HEAD|packed-refs|config|config\.worktree|objects|info|info\/(attributes|exclude)|(refs|hooks)(\/.*)?)$/s;

/** Checkpoints cover the workspace less its scratch, and the files outside it that could disarm Firebreak. */
export function coverageFor(classifier: Classifier): Coverage {
  const { roots, home, stateHome } = classifier.places;
  const watched = [
    join(stateHome, 'policy.yaml'),
    launcherPath(stateHome),
    ...WATCHED_HOME_FILES.map((name) => join(home, name)),
    ...roots.flatMap(gitSettingsAbove),
  ].flatMap((path) => [resolveEntry(path), resolvePath(path)]);
  // With the links above it resolved, a name is one that the tracker can reach.
  for (const { names } of hookFilesOf(classifier.places))
    watched.push(...names.filter((name) => names.length === 1 || resolveEntry(name) === name));
  const folders = AGENT_HOME_FOLDERS.map((name) => join(home, name)).filter(statOf);
  const onTheWay = new Set([...folders, ...watched.flatMap((path) => [...ancestry(path)])]);
  const outermost = (path: string, all: string[]) =>
    !innermost(
      path,
      all.filter((other) => other !== path),
    );
  return {
    roots: [...new Set([...roots, ...folders, ...watched])].filter((path, _, all) => outermost(path, all)),
    includes(path) {
      if (path.endsWith(DRAFT_ENDING)) return false;
      const inWorkspace = innermost(path, roots) !== undefined;
      if (!inWorkspace && !onTheWay.has(path) && !innermost(path, watched)) return false;
      const inGit = path.lastIndexOf(`${sep}.git${sep}`);
      if (inGit >= 0)
        return (
          COVERED_IN_GIT.test(below(path, path.slice(0, inGit + 5))) && !basename(path).endsWith('.lock')
        );
      return !inWorkspace || classifier.classOf(path, 'modify') !== 'scratch';
    },
  };
}

/** A worktree, or a folder inside a repository, has its hooks and config outside the workspace. */
function gitSettingsAbove(root: string): string[] {
  const repository = repositoryOf(root);
  return repository ? ['config', 'hooks'].map((name) => join(gitFolders(repository).common, name)) : [];
}
