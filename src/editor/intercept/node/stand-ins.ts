import { bindingOf } from './patches';
import type { Frame } from './stack';

type Exports = Record<string, unknown>;

const fs = process.getBuiltinModule('node:fs');

const VERBS =
  'open readFile writeFile appendFile truncate copyFile rename chmod mkdir mkdtemp link symlink unlink rmdir rm';

/** The functions of `fs` that reach one of Firebreak's wrappers before they return. */
export const FILE_FUNCTIONS = VERBS.split(' ')
  .flatMap((name) => [name, `${name}Sync`])
  .concat('createReadStream', 'createWriteStream', 'lstat');

const EXPORTS = new Map<string | null | undefined, object>([
  ['node:fs', fs],
  ['node:internal/fs/promises', fs.promises],
  ['node:child_process', process.getBuiltinModule('node:child_process')],
]);

/** For a frame in one of Node's modules: what that module now exports under the frame's name. */
export function exportAt(frame: Frame | undefined): unknown {
  const exports = EXPORTS.get(frame?.getFileName());
  return exports && Reflect.get(exports, frame?.getFunctionName() ?? '');
}

/** V8 cannot cut the stack at a proxy or a bound function. */
export const isOpaque = (call: unknown): boolean =>
  typeof call !== 'function' || Function.prototype.toString.call(call).endsWith('{ [native code] }');

/** Notices that an extension has put a function of its own in the place of one of Node's. */
export class StandIns {
  private known: [owner: Exports, name: string, value: unknown][] = [];
  private wasSeen = false;
  private readonly binding = bindingOf('fs');
  private bindingNames = new Map<unknown, string>();

  /** Whether any may exist. One that is found is remembered once undone, since Node or an agent may have kept it. */
  check(): boolean {
    return (this.wasSeen ||= this.known.some(([owner, name, value]) => owner[name] !== value));
  }

  /** Whether `wrapper` was a function of Node's binding, and a stand-in has taken its place. */
  covers(wrapper: unknown): boolean {
    const name = this.bindingNames.get(wrapper);
    return name !== undefined && this.binding[name] !== wrapper;
  }

  note(): void {
    this.wasSeen = true;
  }

  /** Takes the present functions for Node's own. */
  watch(): void {
    const owners = [fs, fs.promises, this.binding] as unknown as Exports[];
    this.known = owners.flatMap((owner) =>
      [...FILE_FUNCTIONS, 'promises']
        .filter((name) => name in owner)
        .map((name): StandIns['known'][number] => [owner, name, owner[name]]),
    );
    this.bindingNames = new Map(Object.entries(this.binding).map(([name, value]) => [value, name]));
    this.wasSeen = false;
  }
}
