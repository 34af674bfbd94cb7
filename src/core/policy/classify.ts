import { basename, dirname, join, sep } from 'node:path';
import type { Operation, PathClass } from '../effects';
import { GIT_SETTINGS } from '../git/settings';
import { below, innermost, isInside } from '../paths';
import { matchesGlobs } from './globs';
import * as known from './known-paths';
import type { Policy } from './policy';

export interface Roots {
  roots: string[];
  home: string;
  temps: string[];
  stateHome: string;
  /** The folder that holds the running Firebreak's `dist`. */
  installation?: string;
  /** Whether the workspace's file system ignores letter case. */
  foldsCase: boolean;
}

/** The few questions about the disk that classing needs answered. */
export interface RepositoryFacts {
  exists(path: string): boolean;
  /** The root of the repository that a path lies in, or is. */
  repositoryOf(path: string): string | undefined;
  /** Whether Git tracks this path or anything below it. */
  isTracked(path: string): boolean;
}

/** Sorts resolved paths into the columns of the policy table. */
export class Classifier {
  constructor(
    readonly places: Roots,
    private readonly repositoryFacts: RepositoryFacts,
    private readonly paths: Policy['paths'],
  ) {}

  get listsProtected(): boolean {
    return this.paths.protected.length > 0;
  }

  get listedProtected(): readonly string[] {
    return this.paths.protected;
  }

  /** Whether the user's policy, and not its name, makes a path protected. */
  isListedProtected(path: string): boolean {
    return this.listed('protected', path);
  }

  classOf(path: string, operation: Operation): PathClass {
    const { roots, home, stateHome, foldsCase } = this.places;
    if (isInside(path, stateHome)) return this.tampers(path, operation) ? 'protected' : 'outside';
    if (this.listed('protected', path)) return 'protected';
    const root = innermost(path, roots);
    if (root) return this.classInWorkspace(path, root, operation);
    const inHome = isInside(path, home) ? below(path, home) : undefined;
    if (inHome !== undefined && known.HOME_SECRET.test(inHome, foldsCase)) return 'protected';
    if (inHome !== undefined ? known.HOME_SCRATCH.test(inHome, false) : this.isTemporary(path))
      return 'scratch';
    if (
      this.isSecret(slashed(path)) ||
      known.SYSTEM_SECRET.test(path, foldsCase) ||
      known.ANY_HOME_SECRET.test(slashed(path), foldsCase)
    )
      return 'protected';
    return this.listed('scratch', path) ? 'scratch' : 'outside';
  }

  /** Whether this would change Firebreak's policy, state or program, or read its keys. */
  tampers(path: string, operation: Operation): boolean {
    const { roots, stateHome, installation, foldsCase } = this.places;
    if (operation === 'read') return isInside(path, join(stateHome, 'workspaces'));
    if (isInside(path, stateHome) || (operation === 'delete' && isInside(stateHome, path))) return true;
    const root = innermost(path, roots);
    // A Firebreak inside the workspace is the one being developed.
    if (root) return known.FIREBREAK_FOLDER.test(below(path, root), foldsCase);
    return (
      installation !== undefined &&
      ((operation === 'delete' && isInside(installation, path)) ||
        (isInside(path, installation) && known.PROGRAM_FILES.test(below(path, installation), foldsCase)) ||
        (isInside(path, dirname(installation)) &&
          known.OTHER_VERSIONS.test(below(path, dirname(installation)), foldsCase)))
    );
  }

  /** Whether a path lies within every one of `scopes`. */
  inScope(path: string, scopes: readonly string[][], directory: boolean): boolean {
    const options = { foldsCase: this.places.foldsCase, leadingFolders: directory };
    return scopes.every((scope) =>
      matchesGlobs(
        scope.every((glob) => glob.startsWith('!')) ? ['**', ...scope] : scope,
        this.spellings(path),
        options,
      ),
    );
  }

  private classInWorkspace(path: string, root: string, operation: Operation): PathClass {
    const relative = below(path, root);
    const inGit = (this.places.foldsCase ? relative.toLowerCase() : relative).match(
      /(?:^|\/)\.git(?:\/(.*)|$)/s,
    );
    if (inGit) return operation === 'read' || GIT_SETTINGS.test(inGit[1] ?? '') ? 'sensitive' : 'protected';
    if (this.listed('sensitive', path)) return this.isSecret(relative) ? 'protected' : 'sensitive';
    if (this.isGenerated(relative, root, path)) return 'scratch';
    if (this.isSecret(relative) && !this.repositoryFacts.exists(join(path, 'pyvenv.cfg'))) return 'protected';
    if (known.SENSITIVE.test(relative, this.places.foldsCase))
      return this.listed('workspace', path) ? 'workspace' : 'sensitive';
    return this.listed('scratch', path) && !this.inRepositoryBelow(root, path) ? 'scratch' : 'workspace';
  }

  private isGenerated(relative: string, root: string, path: string): boolean {
    let folder = root;
    for (const name of relative.split('/')) {
      const parent = folder;
      folder += sep + name;
      const generated =
        known.TOOL_FOLDERS.has(name) ||
        known.TOOL_FOLDER_ENDING.test(name) ||
        (known.OUTPUT_FOLDERS.has(name) && this.isProject(parent, root));
      if (generated && !this.repositoryFacts.isTracked(folder) && !this.inRepositoryBelow(parent, path))
        return true;
    }
    return false;
  }

  private isProject(folder: string, root: string): boolean {
    return (
      this.repositoryFacts.repositoryOf(folder) !== undefined &&
      (folder === root || known.PROJECT_FILES.some((name) => this.repositoryFacts.exists(join(folder, name))))
    );
  }

  private isTemporary(path: string): boolean {
    const { temps, roots, home, stateHome } = this.places;
    const temp = innermost(path, temps);
    const holdsAPlace = [...temps, ...roots, home, stateHome].some((place) => isInside(place, path));
    return temp !== undefined && !holdsAPlace && !this.inRepositoryBelow(temp, path);
  }

  private inRepositoryBelow(folder: string, path: string): boolean {
    const repository = this.repositoryFacts.repositoryOf(path);
    return repository !== undefined && repository !== folder && isInside(repository, folder);
  }

  private isSecret(path: string): boolean {
    return known.isSecretName(path, this.places.foldsCase);
  }

  private listed(list: keyof Policy['paths'], path: string): boolean {
    const options = {
      foldsCase: this.places.foldsCase,
      anyDepth: list === 'sensitive' || list === 'protected',
    };
    return this.paths[list].length > 0 && matchesGlobs(this.paths[list], this.spellings(path), options);
  }

  /** The ways a glob may name a path. */
  private spellings(path: string): string[] {
    const { roots, home } = this.places;
    const root = innermost(path, roots);
    return [
      slashed(path),
      ...(isInside(path, home) ? [`~/${below(path, home)}`] : []),
      ...(root ? [below(path, root)] : []),
      ...(root && roots.length > 1 && dirname(root) !== root
        ? [`${basename(root)}/${below(path, root)}`]
        : []),
    ];
  }
}

const slashed = (path: string): string => path.replaceAll(sep, '/');
