import { existsSync, readFileSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { labelOf } from '../../core/paths';
import type { Roots } from '../../core/policy/classify';
import { ifPresent } from '../../platform/errors';
import { statOf } from '../../platform/files';
import { privateFolder, writeAtomically } from '../../platform/private-files';
import { readRecord, writeRecord } from '../../platform/records';
import { resolvePath } from '../../platform/resolve-path';
import { aliasFile, checkedRoot, type Workspace } from '../../platform/workspace';

/** By default, this process's own. */
export interface WorkspaceOptions {
  home?: string;
  temp?: string;
}

/** The folders that one guard looks after, and the places around them. */
export class WorkspaceInfo {
  readonly places: Roots;
  private readonly file: string;

  constructor(
    readonly workspace: Workspace,
    { home = homedir(), temp = tmpdir(), installation }: WorkspaceOptions & Pick<Roots, 'installation'> = {},
  ) {
    this.file = join(privateFolder(workspace.stateDir), 'workspace.json');
    const temps = process.platform === 'win32' ? [temp] : [temp, '/tmp', '/var/tmp', '/dev/shm'];
    const stored = readRecord<{ roots: string[] }>(this.file)?.roots;
    this.places = {
      roots: stored ?? [workspace.root],
      home: resolvePath(home),
      temps: [...new Set(temps.map((temp) => resolvePath(temp)))],
      stateHome: workspace.stateHome,
      installation: installation && resolvePath(installation),
      foldsCase: foldsCase(workspace.root),
    };
    if (!stored) writeRecord(this.file, { roots: this.places.roots });
  }

  readonly label = (path: string): string => labelOf(path, this.places);

  /** Sets the workspace's folders, so that a command run in any of them finds this guard. */
  setRoots(folders: readonly string[]): void {
    const { root, stateHome } = this.workspace;
    const roots = [...new Set([root, ...folders.map((folder) => checkedRoot(folder, stateHome))])];
    for (const dropped of this.places.roots.filter((old) => !roots.includes(old))) {
      const alias = aliasFile(stateHome, dropped);
      if (ifPresent(() => readFileSync(alias, 'utf8')) === root) rmSync(alias);
    }
    rmSync(aliasFile(stateHome, root), { force: true });
    for (const further of roots.slice(1)) {
      privateFolder(dirname(aliasFile(stateHome, further)));
      writeAtomically(aliasFile(stateHome, further), root);
    }
    writeRecord(this.file, { roots });
    this.places.roots = roots;
  }
}

function foldsCase(root: string): boolean {
  const name = basename(root);
  const swapped = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
  if (swapped === name) return process.platform !== 'linux';
  const twin = join(dirname(root), swapped);
  return existsSync(twin) && statOf(twin)?.ino === statOf(root)?.ino;
}
