import { dirname, join } from 'node:path';
import { sha256 } from '../../core/digest';
import type { Operation } from '../../core/effects';
import { MAX_CHECKPOINT_BYTES } from '../../core/entries';
import { gitFolderOf } from '../../core/git/folder';
import { below, innermost, isInside } from '../../core/paths';
import {
  INCIDENTAL_WRITE,
  isGit,
  KEY_TOOL_STATE,
  ownSettingsOf,
  usesKeyAgents,
} from '../../core/sandbox/tools';
import { isWritable as isUsersToWrite } from '../../platform/access';
import { capture } from '../../platform/capture';
import { statOf } from '../../platform/files';
import type { EffectResolver } from '../assess/effect-resolver';
import { attemptEffect } from '../trial/trial-effects';
import type { RunContext, Started } from './context';
import type { WriteManner } from './write-log';

/** `folder` also allows the files beside it, and `tree` all below it. */
export type FileAnswer = 'no' | 'once' | 'folder' | 'tree';

const RESOLVER_MS = 1000;
/** Husky writes these again, unchanged, at every install. */
const REWRITTEN_BY_INSTALLS = /\/\.husky\/_(\/|$)/;
const GIT_RUNS = /\/(hooks\/(?![^/]*\.sample$).+|objects\/info\/alternates)$/;

/** All that is committed comes and goes with a worktree. Git checks a new one out with a `git reset` of its own. */
const movesWholeWorktree = (program: Started) =>
  isGit(program) &&
  program.isInstalled &&
  program.args.some((word) => word === 'worktree' || word === 'reset');

export interface FileGateOptions {
  /** Where the kernel lets the command write. */
  isWritable(path: string): boolean;
  /** Whether this is a folder that a permitted push goes to. */
  isPushedTo(path: string): boolean;
  /** Is told of each write that is not scratch, before it goes ahead. */
  onWrite(path: string, manner: WriteManner): Promise<void>;
}

/** Decides the writes that a confined command makes directly. */
export class FileGate {
  /** The credential files that it was not let to read. */
  readonly unread = new Set<string>();
  private readonly made = new Set<string>();
  private recent?: { resolver: EffectResolver; at: number };

  constructor(
    private readonly context: RunContext,
    private readonly options: FileGateOptions,
  ) {}

  /** The logs and pid files that it made, and goes on writing. */
  get ownLogs(): string[] {
    return [...this.made].filter((path) => /\.(log|out|pid)$/.test(path));
  }

  async decide(
    operation: Operation | 'link',
    path: string,
    kind: string,
    program: Started,
  ): Promise<FileAnswer> {
    const resolver = this.resolver();
    const { classifier } = resolver;
    const isFolder = kind.endsWith('folder');
    if (operation === 'read') return this.mayRead(path, program) ? 'once' : 'no';
    if (operation === 'link')
      return ['scratch', 'workspace'].includes(classifier.classOf(path, 'modify')) ||
        this.isOwn(path) ||
        isGit(program)
        ? 'once'
        : 'no';
    if (
      this.context.isScratch(path, resolver) &&
      (await this.context.permissions.request({
        ...resolver.effectOf({ operation, path }),
        class: 'scratch',
        outOfScope: undefined,
        loses: undefined,
      }))
    ) {
      if (classifier.listsProtected) return 'once';
      if (isFolder && operation === 'create' && !statOf(path)) return 'tree';
      return this.context.isScratch(dirname(path), resolver) ? 'folder' : 'once';
    }
    if (INCIDENTAL_WRITE.test(path) || /^\/(proc|sys)\//.test(path)) return 'no';
    // Nothing in the file is lost by this, and RunGuard judges what was added.
    const addsSettings =
      (operation === 'create' ||
        (operation === 'modify' && (kind === 'appended file' || this.made.has(path)))) &&
      !isFolder &&
      classifier.isOwnDotenv(path, operation);
    if (!addsSettings && !(await this.mayWrite(operation, path, isFolder, program, resolver))) return 'no';
    if (this.context.agentsLogs.has(path)) return 'once';
    if (operation === 'create') this.made.add(path);
    await this.options.onWrite(path, {
      movesFolder: kind === 'moved folder',
      modifies: operation === 'modify',
    });
    return 'once';
  }

  private mayRead(path: string, program: Started): boolean {
    const { home } = this.resolver().classifier.places;
    const isOwnSetting =
      program.isInstalled && ownSettingsOf(program).some((own) => isInside(path, join(home, own)));
    const isAllowed =
      isOwnSetting || this.context.permissions.has(this.resolver().effectOf({ operation: 'read', path }));
    if (!isAllowed) this.unread.add(path);
    return isAllowed;
  }

  private async mayWrite(
    operation: Operation,
    path: string,
    isFolder: boolean,
    program: Started,
    resolver: EffectResolver,
  ): Promise<boolean> {
    const { permissions, level } = this.context;
    const { roots, worktrees = [], home } = resolver.classifier.places;
    const isLarge =
      operation !== 'create' && (statOf(path)?.size ?? 0) > MAX_CHECKPOINT_BYTES && !gitFolderOf(path);
    const before = isLarge
      ? capture(path, sha256)
      : operation === 'create'
        ? undefined
        : ({ type: 'dir', mode: 0 } as const);
    // A serial port or a camera is for a person to allow. A disk, or memory, is not.
    const isPeripheral =
      statOf(path)?.isCharacterDevice() === true && !/^\/dev\/(k?mem|port|sg\d|nvme)/.test(path);
    const effect =
      path.startsWith('/dev/') && !isPeripheral
        ? attemptEffect({ operation, path }, resolver)
        : resolver.effectOf({ operation, path, before, directory: isFolder });
    const { addedWorktrees, assessment } = this.context;
    // A stage holds only the worktrees that were known at its start, and no checkpoint stands in for it.
    if (
      level === 'staged' &&
      effect.kind === 'file' &&
      innermost(path, worktrees) &&
      !innermost(path, addedWorktrees)
    )
      return permissions.request({
        ...effect,
        class: effect.class === 'workspace' ? 'outside' : effect.class,
      });
    if (!isLarge && innermost(path, assessment.terms.worktrees ?? []) && movesWholeWorktree(program))
      return true;
    const isWritable = isPeripheral || this.options.isWritable(path);
    if (effect.kind !== 'file' || effect.tampers) return permissions.request(effect);
    // What the user could not write anyway is nothing to ask them about.
    if (!isWritable && !isUsersToWrite(operation === 'modify' ? path : dirname(path))) return false;
    if (!isWritable) return permissions.request(effect, { waits: false });
    const byGit = isGit(program) && program.isInstalled;
    if (
      this.isOwn(path) &&
      effect.class !== 'sensitive' &&
      effect.class !== 'protected' &&
      !effect.outOfScope
    )
      return true;
    if (byGit && this.options.isPushedTo(path)) return true;
    if (isInside(path, home) && !innermost(path, roots)) {
      if (usesKeyAgents(program) && KEY_TOOL_STATE.test(below(path, home))) return true;
      // GnuPG's agent sets the mode of its keys' folder at every start.
      if (
        usesKeyAgents(program) &&
        isFolder &&
        operation === 'modify' &&
        isInside(path, join(home, '.gnupg'))
      )
        return true;
      // An empty folder harms nothing, and a tool's first cache needs the folders above it.
      if (isFolder && operation === 'create' && !statOf(path)) return true;
    }
    // RunGuard tells Git's ordinary work from a loss afterwards, and can put back all but its history.
    if (level !== 'staged' && innermost(path, roots) && !effect.irrecoverable) {
      const gitFolder = gitFolderOf(path);
      const mayChange = this.context.assessment.terms.policy.matrix.modify.workspace === 'ALLOW';
      const isHarmless =
        !GIT_RUNS.test(path) &&
        (operation === 'create' ||
          this.made.has(path) ||
          (operation === 'modify' && !path.includes('/objects/')));
      if (mayChange && (byGit || REWRITTEN_BY_INSTALLS.test(path) || (gitFolder && isHarmless))) return true;
    }
    return permissions.request(effect);
  }

  private isOwn(path: string): boolean {
    return this.made.has(path) || this.context.agentsLogs.has(path);
  }

  /** A resolver remembers where repositories are, which may change while a command runs. */
  private resolver(): EffectResolver {
    if (!this.recent || Date.now() - this.recent.at > RESOLVER_MS)
      this.recent = { resolver: this.context.resolver(), at: Date.now() };
    return this.recent.resolver;
  }
}
