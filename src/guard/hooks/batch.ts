import { MAX_CHECKPOINT_BYTES } from '../../core/entries';
import { contentOf, statOf } from '../../platform/files';

/** A file's text. Null is no file, and undefined is content that cannot be told. */
export type Text = string | null | undefined;

/** What an admitted edit will leave, by resolved path, and what stood there when it was judged. */
export type Expected = Map<string, { text: Text; over: string }>;

/** The files as an edit will find them: some agents ask about a whole batch before they carry any of it out. */
export class Batch {
  /** What the edit under judgement adds. */
  readonly expected: Expected = new Map();
  private readonly earlier: Expected;

  constructor(admitted: readonly Expected[]) {
    this.earlier = new Map(admitted.flatMap(stillToCome));
  }

  textAt(path: string): Text {
    const coming = this.expected.get(path) ?? this.earlier.get(path);
    return coming ? coming.text : textOnDisk(path);
  }

  expect(path: string, text: Text): void {
    this.expected.set(path, { text, over: stampOf(path) });
  }
}

/** Once a file has changed, the disk is the better witness. */
export const stillToCome = (expected: Expected) =>
  [...expected].filter(([path, { over }]) => stampOf(path) === over);

function stampOf(path: string): string {
  const stats = statOf(path);
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}

/** Only UTF-8 counts as text, since writing other bytes back as text would damage them. */
function textOnDisk(path: string): Text {
  const stats = statOf(path);
  if (!stats) return null;
  const content = stats.isFile() && stats.size <= MAX_CHECKPOINT_BYTES / 4 ? contentOf(path) : undefined;
  const text = content?.toString();
  return content && text !== undefined && Buffer.from(text).equals(content) ? text : undefined;
}
