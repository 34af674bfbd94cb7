import { basename, dirname, join, sep } from 'node:path';
import type { Operation, PathClass } from '../effects';
import { GIT_SETTINGS } from '../git/settings';
import { below, innermost, isInside, otherSpellings } from '../paths';
import { matchesGlobs } from './globs';
import {
  GENERATOR_FOLDERS,
  HOME_SCRATCH,
  HOME_TEMP,
  MAY_BE_GENERATED,
  OUTPUT_FOLDERS,
  PROJECT_FILES,
  TOOL_FOLDERS,
  TOOL_FOLDER_ENDING,
} from './known-paths/scratch';
import {
  ANY_HOME_SECRET,
  HOME_SECRET,
  SYSTEM_SECRET,
  isDotenvName,
  isSecretName,
} from './known-paths/secret';
import { FIREBREAK_FOLDER, OTHER_VERSIONS, PROGRAM_FILES, SENSITIVE } from './known-paths/sensitive';
import type { Policy } from './policy';

export interface Roots {
  roots: string[];
  /** Those of `roots` that nobody opened: they are other worktrees of the same repository. */
  worktrees?: string[];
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
  /** Whether a folder with an output's name is neither ignored nor marked as a tool's. Without this, the name decides. */
  mayHoldWork?(folder: string): boolean;
}

/** Sorts resolved paths into the columns of the policy table. */
export class Classifier {
  constructor(
    readonly places: Roots,
    private readonly repositoryFacts: RepositoryFacts,
    private readonly paths: Policy['paths'],
    private readonly matrix?: Policy['matrix'],
  ) {}

  get listsProtected(): boolean {
    return this.paths.protected.length > 0;
  }

  /** Whether the policy has a person decide on reading a secret, and neither blocks nor allows it. */
  get reviewsSecrets(): boolean {
    return this.matrix?.read.protected === 'QUARANTINE';
  }

  get listedProtected(): readonly string[] {
    return this.paths.protected;
  }

  /** Whether the user's policy, and not its name, makes a path protected. */
  isListedProtected(path: string): boolean {
    return this.listed('protected', path);
  }

  /**
   * Whether this is one of the project's `.env` files, which only its name would send to review. Such a file is judged
   * by what is shown of it or added to it. A policy that blocks, allows or lists it keeps its word.
   */
  isOwnDotenv(path: string, operation: Operation): boolean {
    const root = isDotenvName(basename(path)) && innermost(path, this.places.roots);
    if (!root || this.matrix?.[operation].protected !== 'QUARANTINE') return false;
    const relative = below(path, root);
    return (
      this.classOf(path, 'read') === 'protected' &&
      !this.listed('protected', path) &&
      (operation === 'read' ||
        !(this.listed('sensitive', path) || SENSITIVE.test(relative, this.places.foldsCase)))
    );
  }

  classOf(path: string, operation: Operation): PathClass {
    const { roots, home, stateHome, foldsCase } = this.places;
    if (isInside(path, stateHome)) return this.tampers(path, operation) ? 'protected' : 'outside';
    if (this.listed('protected', path)) return 'protected';
    const root = innermost(path, roots);
    // The folders that lead to a new worktree, such as `.claude`, hold nothing else yet.
    const leadsToWorktree = (worktree: string) => worktree !== path && isInside(worktree, path);
    if (operation === 'create' && this.places.worktrees?.some(leadsToWorktree)) return 'workspace';
    if (root) return this.classInWorkspace(path, root, operation);
    const inHome = isInside(path, home) ? below(path, home) : undefined;
    if (inHome !== undefined && HOME_SECRET.test(inHome, foldsCase)) return 'protected';
    // Windows has its temp folder under HOME. Any other there is a person's own choice, and may hold their work.
    const mayBeTemporary = inHome === undefined || HOME_TEMP.test(inHome, foldsCase);
    if (mayBeTemporary ? this.isTemporary(path) : HOME_SCRATCH.test(inHome, foldsCase)) return 'scratch';
    if (
      this.isSecret(slashed(path)) ||
      SYSTEM_SECRET.test(slashed(path), foldsCase) ||
      ANY_HOME_SECRET.test(slashed(path), foldsCase)
    )
      return 'protected';
    return this.listed('scratch', path) ? 'scratch' : 'outside';
  }

  /** As `classOf` for a new file, but most paths are spared the search for a secret's name. */
  isScratch(path: string): boolean {
    const { roots, temps, home, foldsCase } = this.places;
    const mayBe =
      this.paths.scratch.length > 0 ||
      innermost(path, roots) !== undefined ||
      innermost(path, temps) !== undefined ||
      (isInside(path, home) && HOME_SCRATCH.test(below(path, home), foldsCase));
    return mayBe && this.classOf(path, 'create') === 'scratch';
  }

  /**
   * Whether only its folder's name says that a path is build output. Checkpoints cover it, and it is scratch to the
   * policy except where a person's work would be lost.
   */
  isUnignoredOutput(path: string): boolean {
    const root = innermost(path, this.places.roots);
    return (
      root !== undefined &&
      this.generated(below(path, root), root, path) === 'by name' &&
      this.classOf(path, 'modify') === 'workspace'
    );
  }

  /** Whether this would change Firebreak's policy, state or program, or read its keys. */
  tampers(path: string, operation: Operation): boolean {
    const { roots, stateHome, installation, foldsCase } = this.places;
    if (operation === 'read') return isInside(path, join(stateHome, 'workspaces'));
    if (isInside(path, stateHome) || (operation === 'delete' && isInside(stateHome, path))) return true;
    const root = innermost(path, roots);
    // A Firebreak inside the workspace is the one being developed.
    if (root) return FIREBREAK_FOLDER.test(below(path, root), foldsCase);
    return (
      installation !== undefined &&
      ((operation === 'delete' && isInside(installation, path)) ||
        (isInside(path, installation) && PROGRAM_FILES.test(below(path, installation), foldsCase)) ||
        (isInside(path, dirname(installation)) &&
          OTHER_VERSIONS.test(below(path, dirname(installation)), foldsCase)))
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
    const generated = this.generated(relative, root, path);
    if (generated) return generated === 'surely' || this.listed('scratch', path) ? 'scratch' : 'workspace';
    if (this.isSecret(relative) && !this.repositoryFacts.exists(join(path, 'pyvenv.cfg'))) return 'protected';
    if (SENSITIVE.test(relative, this.places.foldsCase))
      return this.listed('workspace', path) ? 'workspace' : 'sensitive';
    return this.listed('scratch', path) && !this.inRepositoryBelow(root, path) ? 'scratch' : 'workspace';
  }

  private generated(relative: string, root: string, path: string): 'surely' | 'by name' | undefined {
    if (!MAY_BE_GENERATED.test(relative, false)) return undefined;
    let found: 'by name' | undefined;
    let folder = root;
    for (const name of relative.split('/')) {
      const parent = folder;
      folder += sep + name;
      const isTools = TOOL_FOLDERS.has(name) || TOOL_FOLDER_ENDING.test(name, false);
      const isOutput = OUTPUT_FOLDERS.has(name) && this.isProject(parent, root);
      if (!isTools && !isOutput && !this.hasGenerator(parent, name)) continue;
      if (this.repositoryFacts.isTracked(folder) || this.inRepositoryBelow(parent, path)) continue;
      if (isTools || !this.repositoryFacts.mayHoldWork?.(folder)) return 'surely';
      if (isOutput) found = 'by name';
    }
    return found;
  }

  private hasGenerator(folder: string, output: string): boolean {
    const files = GENERATOR_FOLDERS.get(output) ?? [];
    return files.some((name) => this.repositoryFacts.exists(join(folder, name)));
  }

  private isProject(folder: string, root: string): boolean {
    return (
      this.repositoryFacts.repositoryOf(folder) !== undefined &&
      (folder === root || PROJECT_FILES.some((name) => this.repositoryFacts.exists(join(folder, name))))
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
    return isSecretName(path, this.places.foldsCase);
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
    const { roots, worktrees = [], home } = this.places;
    const root = innermost(path, roots);
    return [
      slashed(path),
      ...otherSpellings(path),
      ...(isInside(path, home) ? [`~/${below(path, home)}`] : []),
      ...(root ? [below(path, root)] : []),
      ...(root && roots.length - worktrees.length > 1 && dirname(root) !== root
        ? [`${basename(root)}/${below(path, root)}`]
        : []),
    ];
  }
}

const slashed = (path: string): string => path.replaceAll(sep, '/');
