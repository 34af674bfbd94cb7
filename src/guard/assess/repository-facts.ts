import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { below } from '../../core/paths';
import type { RepositoryFacts } from '../../core/policy/classify';
import { stampOf, statOf } from '../../platform/files';
import { askGitSync, gitFolders } from '../../platform/git';

/** Each repository's tracked files and their folders, kept until its index changes. */
const trackedByRepository = new Map<string, { stamp: string; paths?: Set<string> }>();

function trackedPaths(repository: string): Set<string> | undefined {
  const index = statOf(join(gitFolders(repository).own, 'index'));
  if (!index) return new Set();
  const cached = trackedByRepository.get(repository);
  if (cached?.paths && cached.stamp === stampOf(index)) return cached.paths;
  const listing = askGitSync(repository, ['ls-files', '-z']);
  const paths = listing === undefined ? undefined : new Set<string>();
  for (let path of listing?.split('\0') ?? []) {
    for (; path !== '.' && !paths?.has(path); path = posix.dirname(path)) paths?.add(path);
  }
  trackedByRepository.set(repository, { stamp: stampOf(index), paths });
  return paths;
}

/** Answers the classifier from the disk. Its memory is meant to last for one decision or scan. */
export class DiskRepositoryFacts implements RepositoryFacts {
  private readonly repositories = new Map<string, string | undefined>();
  private readonly tracked = new Map<string, Set<string> | undefined>();

  exists(path: string): boolean {
    return existsSync(path);
  }

  repositoryOf(path: string): string | undefined {
    if (!this.repositories.has(path)) {
      const above = dirname(path) === path ? undefined : this.repositoryOf(dirname(path));
      this.repositories.set(path, existsSync(join(path, '.git')) ? path : above);
    }
    return this.repositories.get(path);
  }

  /** When Git cannot say, the path counts as tracked, and so never as scratch. */
  isTracked(path: string): boolean {
    const repository = this.repositoryOf(dirname(path));
    if (!repository) return false;
    if (!this.tracked.has(repository)) this.tracked.set(repository, trackedPaths(repository));
    return this.tracked.get(repository)?.has(below(path, repository)) ?? true;
  }
}
