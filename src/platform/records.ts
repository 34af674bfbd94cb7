import {
  closeSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { ifPresent, messageOf, UserError } from './errors';
import { privateFolder, writeAtomically } from './private-files';

const RECORD_VERSION = 1;

export function readRecord<T>(file: string): T | undefined {
  const text = ifPresent(() => readFileSync(file, 'utf8'));
  if (text === undefined) return undefined;
  let stored: { version?: unknown; record: T };
  try {
    stored = JSON.parse(text) as typeof stored;
  } catch (error) {
    throw new UserError(`${file} is damaged (${messageOf(error)}). Move it away to start without it.`);
  }
  if (stored.version !== RECORD_VERSION)
    throw new UserError(`${file} was written by a newer Firebreak. Upgrade to open it.`);
  return stored.record;
}

export function writeRecord(file: string, record: unknown): void {
  writeAtomically(file, JSON.stringify({ version: RECORD_VERSION, record }));
}

/** A folder of durable JSON records, one file each. */
export class RecordFolder<T> {
  constructor(private readonly folder: string) {
    privateFolder(folder);
  }

  all(): T[] {
    const names = readdirSync(this.folder).filter((name) => name.endsWith('.json'));
    return names.flatMap((name) => readRecord<T>(join(this.folder, name)) ?? []);
  }

  save(id: string, record: T): void {
    writeRecord(join(this.folder, `${id}.json`), record);
  }

  remove(id: string): void {
    rmSync(join(this.folder, `${id}.json`), { force: true });
  }
}

/** Appends all of `content` or, on a full disk, none of it. Returns the offset at which it starts. */
export function appendWhole(file: string, content: string | Buffer, { durable = true } = {}): number {
  const descriptor = openSync(file, 'a', 0o600);
  const { size } = fstatSync(descriptor);
  try {
    writeFileSync(descriptor, content);
    if (durable) fsyncSync(descriptor);
    return size;
  } catch (error) {
    ftruncateSync(descriptor, size);
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** The JSON lines of a journal. A line torn by a crash is passed over. */
export function* journalLines<T>(file: string): Generator<T> {
  for (const line of (ifPresent(() => readFileSync(file, 'utf8')) ?? '').split('\n')) {
    try {
      if (line) yield JSON.parse(line) as T;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
  }
}

/** Starts on a new line, so that a torn line before it cannot swallow these. */
export const asJournalLines = (items: readonly unknown[]): string =>
  `\n${items.map((item) => JSON.stringify(item)).join('\n')}`;
