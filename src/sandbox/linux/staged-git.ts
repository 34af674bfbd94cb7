import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { below, innermost, isInside } from '../../core/paths';
import { statOf } from '../../platform/files';
import { askGit, gitFolders, type AskGit } from '../../platform/git';
import type { Stage, StagedWrites } from './stage';

const REFS = /^(HEAD|packed-refs|shallow|(refs|reftable)(\/.*)?)$/s;

/**
 * Asks Git about a repository as a staged command left it. The overlay is gone by then, so the refs are put together
 * in a folder of their own, over both sets of objects. The command's version of the config is never used.
 */
export function stagedGit(stage: Stage, { written, deleted }: StagedWrites): AskGit {
  const views = new Map<string, string | undefined>();

  function assemble(repository: string): string | undefined {
    const { own, common } = gitFolders(repository);
    const isInGit = (path: string) => isInside(path, own) || isInside(path, common);
    if (!written.some(({ path }) => isInGit(path)) && !deleted.some(isInGit)) return undefined;
    const view = mkdtempSync(join(stage.folder, 'git-'));
    const sourceOf = (name: string) => (name === 'HEAD' ? own : common);
    for (const name of ['HEAD', 'config', 'packed-refs', 'shallow', 'refs', 'reftable'])
      if (existsSync(join(sourceOf(name), name)))
        cpSync(join(sourceOf(name), name), join(view, name), { recursive: true });
    const inView = (path: string) => {
      const name = below(path, innermost(path, [own, common]) ?? path);
      return REFS.test(name) && path === join(sourceOf(name), name) ? join(view, name) : undefined;
    };
    for (const target of deleted.map(inView)) if (target) rmSync(target, { recursive: true, force: true });
    for (const { path, entry } of written) {
      const target = entry.type === 'file' && inView(path);
      if (!target) continue;
      rmSync(target, { recursive: true, force: true });
      cpSync(stage.upperOf(path), target);
    }
    for (const name of ['refs', 'objects/info']) mkdirSync(join(view, name), { recursive: true });
    const objects = [join(common, 'objects'), stage.upperOf(join(common, 'objects'))];
    const sources = objects.filter((folder) => statOf(folder)?.isDirectory());
    writeFileSync(join(view, 'objects/info/alternates'), sources.map((folder) => `${folder}\n`).join(''));
    return view;
  }

  return (repository, args, input) => {
    if (!views.has(repository)) views.set(repository, assemble(repository));
    const view = views.get(repository);
    return view ? askGit(view, ['--git-dir=.', ...args], input) : askGit(repository, args, input);
  };
}
