import { dirname, sep } from 'node:path';
import { sha256 } from '../../core/digest';
import type { FileEffect, Operation } from '../../core/effects';
import {
  isRecoverable,
  MAX_CHECKPOINT_BYTES,
  operationOf,
  type Entry,
  type PathChange,
} from '../../core/entries';
import { overwrites } from '../../core/overwriting';
import { innermost } from '../../core/paths';
import type { Classifier } from '../../core/policy/classify';
import { capture } from '../../platform/capture';
import { UserError } from '../../platform/errors';
import { contentOf, walk } from '../../platform/files';
import type { AskGit } from '../../platform/git';
import type { BlobStore } from '../../runguard/store';
import { contentKey, type Authorship, type Origin, type Work } from '../state/authorship';
import { committedVersions, isCommittedSync } from './committed';
import { SwitchCheck, type SeenChange } from './switch-check';

export const MAX_PATHS = 50_000;
/** How far into a scratch folder to look for a repository or a protected path. */
const SCRATCH_DEPTH = 3;

/** One operation on one resolved path, before it has been classed. */
export interface Touch {
  operation: Operation;
  path: string;
  before?: Entry;
  directory?: boolean;
  renamed?: boolean;
  /** A modification that throws the old content away instead of building on it. */
  discards?: boolean;
  /** The file whose content takes this one's place. */
  replacedBy?: string;
  /** It would switch Firebreak's hooks off, or alter them. */
  disarms?: boolean;
}

export interface ResolverContext {
  classifier: Classifier;
  scopes: string[][];
  authorships: Authorship[];
  store: BlobStore;
  /** Whether an editor holds a person's unsaved typing for this file. */
  isUnsaved: (path: string) => boolean;
  /** Whether a confined command's server is what answers at a local port. */
  isAgentsPort?: (port: number) => boolean;
}

export interface History {
  /** The commits whose content counts as safely stored. HEAD by default. */
  revisions?: (repository: string) => readonly string[];
  /** Content that is not in the store yet. */
  contents?: Pick<ReadonlyMap<string, Buffer>, 'get'>;
  /** How to ask Git, where the repository is a fork's. */
  git?: AskGit;
}

/** Turns touches into effects. Edits, commands and observed changes all pass here, so they are judged alike. */
export class EffectResolver {
  readonly classifier: Classifier;
  readonly switches: SwitchCheck;

  constructor(private readonly context: ResolverContext) {
    this.classifier = context.classifier;
    this.switches = new SwitchCheck(context.classifier);
  }

  isUnsaved(path: string): boolean {
    return this.context.isUnsaved(path);
  }

  readonly isAgentsPort = (port: number): boolean => this.context.isAgentsPort?.(port) ?? false;

  effectOf({ operation, path, before, directory, renamed, disarms }: Touch): FileEffect {
    const { classifier, scopes, isUnsaved } = this.context;
    const effect: FileEffect = { kind: 'file', operation, path, class: classifier.classOf(path, operation) };
    if (directory) effect.directory = true;
    if (renamed) effect.renamed = true;
    else if (operation === 'delete' && !before) effect.absent = true;
    if (disarms || classifier.tampers(path, operation)) effect.tampers = true;
    if (operation === 'read') return effect;
    if (isUnsaved(path)) effect.loses = 'unsaved';
    if (effect.class === 'scratch') return effect;
    if (!classifier.inScope(path, scopes, Boolean(directory))) effect.outOfScope = true;
    if (!renamed && !isRecoverable(before)) effect.irrecoverable = true;
    return effect;
  }

  /** Git's own writes count as one change to the repository, of the class that the repository has. */
  gitBookkeeping(gitFolder: string): FileEffect {
    const pathClass = this.classifier.classOf(dirname(gitFolder), 'modify');
    return { kind: 'file', operation: 'modify', path: gitFolder, class: pathClass, directory: true };
  }

  async effectsOf(touches: readonly Touch[], history: History = {}): Promise<FileEffect[]> {
    const effects = new Map(touches.map((touch) => [touch, this.effectOf(touch)]));
    const destructive = touches.filter(
      (touch) =>
        (touch.discards || this.isOverwritten(touch) || (touch.operation === 'delete' && !touch.renamed)) &&
        effects.get(touch)?.class !== 'scratch' &&
        innermost(touch.path, this.classifier.places.roots),
    );
    for (const touch of await this.personal(destructive, history)) {
      const effect = effects.get(touch);
      if (effect) effect.loses ??= 'uncommitted';
    }
    return [...effects.values()];
  }

  /** The effects of changes whose content is known on both sides, in the same order. */
  async effectsOfChanges(changes: readonly SeenChange[], history: History = {}): Promise<FileEffect[]> {
    const arrivals = new Map<string | undefined, number>();
    for (const { path, after } of changes) {
      const key = contentKey(after);
      // Moving work into scratch is as good as deleting it.
      if (key && this.classifier.classOf(path, 'create') !== 'scratch')
        arrivals.set(key, (arrivals.get(key) ?? 0) + 1);
    }
    const livesOn = (entry: Entry | undefined) => {
      const left = arrivals.get(contentKey(entry)) ?? 0;
      arrivals.set(contentKey(entry), left - 1);
      return left > 0;
    };
    const discarded = await this.discarded(changes, history);
    const touches = changes.map((change): Touch => {
      const { path, before, after } = change;
      const operation = operationOf(change);
      const emptied =
        before?.type === 'file' && after?.type === 'file' && after.size === 0 && before.size > 0;
      const directory = (before ?? after)?.type === 'dir';
      return {
        operation,
        path,
        before,
        directory,
        renamed: operation === 'delete' && livesOn(before),
        discards: emptied || discarded.has(path),
        replacedBy: change.source,
        disarms: this.isDisarmedBy(change, history),
      };
    });
    return this.effectsOf(touches, history);
  }

  isDisarmedBy(change: SeenChange, history: History = {}): boolean {
    return this.switches.isDisarmedBy(change, (path, entry) => this.contentAt({ path, entry }, history));
  }

  /** A path and all below it. Of a scratch folder, only the folder itself and what in it is not scratch. */
  expand(path: string): string[] {
    const depthOf = (inner: string) => inner.split(sep).length;
    const scratchTops: string[] = [];
    const found: string[] = [];
    const enters = (folder: string) => {
      const top = innermost(folder, scratchTops);
      return !top || found.at(-1) === folder || depthOf(folder) - depthOf(top) < SCRATCH_DEPTH;
    };
    for (const [inner, stats] of walk(path, enters)) {
      if (this.classifier.classOf(inner, 'delete') === 'scratch') {
        if (innermost(inner, scratchTops)) continue;
        if (stats.isDirectory()) scratchTops.push(inner);
      }
      if (found.push(inner) > MAX_PATHS)
        throw new UserError(`it touches more than ${MAX_PATHS} paths; work in smaller steps`);
    }
    return found;
  }

  /** The content of an entry, from the store or else from the disk. */
  contentAt({ path, entry }: Origin, { contents }: History = {}): Buffer | undefined {
    if (entry.type === 'link') return Buffer.from(entry.target);
    if (entry.type === 'dir' || !entry.hash || entry.size > MAX_CHECKPOINT_BYTES) return undefined;
    return (
      contents?.get(entry.hash) ??
      (this.context.store.has(entry.hash) ? this.context.store.get(entry.hash) : contentOf(path))
    );
  }

  agentsWorkAt(path: string, entry: Entry | undefined): Work | undefined {
    return this.context.authorships.map((each) => each.workAt(path, entry)).find(Boolean);
  }

  /** Whether an agent left this content, on top of nothing or of what is committed. */
  isWhollyAgents(path: string, entry: Entry): boolean {
    const work = this.agentsWorkAt(path, entry);
    if (!work?.origin) return work !== undefined;
    return isCommittedSync({ path: work.origin.path, content: this.contentAt(work.origin) });
  }

  /** Putting one file in another's place deletes the second, unless the first is an agent's draft or backup. */
  private isOverwritten({ before, replacedBy }: Touch): boolean {
    if (!before || !replacedBy || this.classifier.classOf(replacedBy, 'read') === 'scratch') return false;
    const replacement = capture(replacedBy, sha256);
    return (
      replacement !== undefined &&
      contentKey(replacement) !== contentKey(before) &&
      !this.agentsWorkAt(replacedBy, replacement)
    );
  }

  /** The touches whose old content holds something that is neither committed nor an agent's. */
  private async personal(touches: readonly Touch[], history: History): Promise<Touch[]> {
    const candidates = touches.flatMap((touch) => {
      const { path, before } = touch;
      if (!before || before.type === 'dir') return [];
      const work = this.agentsWorkAt(path, before);
      if (work && !work.origin) return [];
      const origins = [{ path, entry: before }, ...(work?.origin ? [work.origin] : [])];
      return [
        {
          touch,
          versions: origins.map((origin) => ({
            path: origin.path,
            content: this.contentAt(origin, history),
          })),
        },
      ];
    });
    const versions = candidates
      .flatMap((candidate) => candidate.versions)
      .filter((version) => version.content);
    const committed = await committedVersions(versions, history.revisions, history.git);
    return candidates
      .filter((each) => !each.versions.some((version) => committed.has(version)))
      .map((each) => each.touch);
  }

  /** The files whose new content is just the committed one, or has next to nothing of the old. */
  private async discarded(changes: readonly PathChange[], history: History): Promise<Set<string>> {
    const overwritten: string[] = [];
    const versions = changes.flatMap(({ path, before, after }) => {
      if (
        !before ||
        !after ||
        contentKey(before) === contentKey(after) ||
        this.classifier.classOf(path, 'modify') === 'scratch'
      )
        return [];
      const content = this.contentAt({ path, entry: after }, history);
      if (overwrites(this.contentAt({ path, entry: before }, history), content)) overwritten.push(path);
      return content ? [{ path, content }] : [];
    });
    const lastCommit = (repository: string) => history.revisions?.(repository).slice(0, 1) ?? ['HEAD'];
    const reverted = await committedVersions(versions, lastCommit, history.git);
    return new Set([...overwritten, ...[...reverted].map((version) => version.path)]);
  }
}
