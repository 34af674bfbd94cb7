import { bindingOf } from './patches';

type Exports = Record<string, unknown>;

const fs = process.getBuiltinModule('node:fs');

const VERBS =
  'open readFile writeFile appendFile truncate copyFile rename chmod mkdir mkdtemp link symlink unlink rmdir rm';

/** The functions of `fs` that reach one of Firebreak's wrappers before they return. */
export const FILE_FUNCTIONS = VERBS.split(' ')
  .flatMap((name) => [name, `${name}Sync`])
  .concat('createReadStream', 'createWriteStream', 'lstat');

/** Notices that an extension has put a function of its own in the place of one of Node's. */
export class StandIns {
  private known: [owner: Exports, name: string, value: unknown][] = [];
  private wasSeen = false;

  /** It stays true once the patch is undone, since Node or an agent may have kept the function. */
  get mayExist(): boolean {
    return (this.wasSeen ||= this.known.some(([owner, name, value]) => owner[name] !== value));
  }

  note(): void {
    this.wasSeen = true;
  }

  /** Takes the present functions for Node's own. */
  watch(): void {
    const owners = [fs, fs.promises, bindingOf('fs')] as unknown as Exports[];
    this.known = owners.flatMap((owner) =>
      [...FILE_FUNCTIONS, 'promises']
        .filter((name) => name in owner)
        .map((name): StandIns['known'][number] => [owner, name, owner[name]]),
    );
    this.wasSeen = false;
  }
}
