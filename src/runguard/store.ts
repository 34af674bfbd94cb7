import {
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  truncateSync,
} from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { sha256 } from '../core/digest';
import { privateFolder } from '../platform/private-files';
import { appendWhole } from '../platform/records';

/** An index record: SHA-256, then offset and length as 32-bit integers. */
const RECORD_BYTES = 40;
/** Collecting garbage copies one segment at a time, and so needs about this much free space. */
const SEGMENT_BYTES = 32 * 1024 * 1024;
const BATCH_BYTES = 4 * 1024 * 1024;
/** Within the quota, a segment is not worth copying for less garbage than this. */
const GARBAGE_SHARE = 0.1;

interface Location {
  segment: number;
  offset: number;
  length: number;
}

/** Content-addressed file contents, each stored once. Packs are far quicker to write than a file a blob. */
export class BlobStore {
  private loaded?: Map<string, Location>;
  private readonly packBytes = new Map<number, number>();
  private segment = 1;
  private readonly batch = new Map<string, Buffer>();
  private batchBytes = 0;
  /** While garbage is being collected: what has been put since that began. */
  private wanted?: Set<string>;

  /** The store does not enforce its quota, in bytes: the snapshot and the collector keep to it. */
  constructor(
    private readonly folder: string,
    readonly quota: () => number,
  ) {}

  get bytes(): number {
    void this.index;
    return [...this.packBytes.values()].reduce((sum, size) => sum + size, 0);
  }

  /** The content is durable after the next `flush`. */
  put(content: Buffer): string {
    const hash = sha256(content);
    this.wanted?.add(hash);
    if (!this.has(hash)) this.add(hash, content);
    return hash;
  }

  has(hash: string): boolean {
    return this.batch.has(hash) || this.index.has(hash);
  }

  sizeOf(hash: string): number {
    return (this.batch.get(hash) ?? this.index.get(hash))?.length ?? 0;
  }

  get(hash: string): Buffer {
    const waiting = this.batch.get(hash);
    if (waiting) return waiting;
    const location = this.index.get(hash);
    if (!location) throw new Error('the checkpoint store no longer has this content');
    const content = Buffer.alloc(location.length);
    const pack = openSync(this.file(location.segment, 'pack'), 'r');
    try {
      readSync(pack, content, 0, location.length, location.offset);
    } finally {
      closeSync(pack);
    }
    if (sha256(content) !== hash) throw new Error('the checkpoint store is damaged');
    return content;
  }

  /** The pack is on disk before the index names it, so a crash leaves no dangling record. */
  flush(): void {
    if (this.batch.size === 0) return;
    const { index, segment } = this;
    const pack = this.file(segment, 'pack');
    const start = appendWhole(pack, Buffer.concat([...this.batch.values()]));
    const records = Buffer.alloc(this.batch.size * RECORD_BYTES);
    let offset = start;
    const locations = [...this.batch].map(([hash, { length }], position): [string, Location] => {
      const at = position * RECORD_BYTES;
      records.write(hash, at, 'hex');
      records.writeUInt32BE(offset, at + 32);
      records.writeUInt32BE(length, at + 36);
      offset += length;
      return [hash, { segment, offset: offset - length, length }];
    });
    try {
      appendWhole(this.file(segment, 'index'), records);
    } catch (error) {
      truncateSync(pack, start);
      throw error;
    }
    for (const [hash, location] of locations) index.set(hash, location);
    this.packBytes.set(segment, offset);
    this.batch.clear();
    this.batchBytes = 0;
    if (offset > SEGMENT_BYTES) this.segment++;
  }

  /** Keeps a content through the collection that is under way, as putting it again would. */
  retain(hash: string): void {
    this.wanted?.add(hash);
  }

  /** Drops every content that `mark` does not name and that is not put or retained meanwhile. */
  async collect(mark: () => Promise<ReadonlySet<string>>): Promise<void> {
    const wanted = (this.wanted = new Set(this.batch.keys()));
    try {
      const marked = await mark();
      const members = new Map<number, string[]>([...this.packBytes.keys()].map((segment) => [segment, []]));
      const isOverQuota = this.bytes > this.quota();
      this.segment++;
      for (const [hash, { segment }] of this.index) members.get(segment)?.push(hash);
      for (const [segment, hashes] of members) {
        const live = hashes.filter((hash) => marked.has(hash) || wanted.has(hash));
        const size = this.packBytes.get(segment) ?? 0;
        const garbage = size - live.reduce((sum, hash) => sum + this.sizeOf(hash), 0);
        if (garbage > (isOverQuota ? 0 : size * GARBAGE_SHARE)) this.rewrite(segment, hashes, live);
        await nextTurn();
      }
    } finally {
      this.wanted = undefined;
    }
  }

  /** The copies are durable before the old segment goes. */
  private rewrite(segment: number, hashes: readonly string[], live: readonly string[]): void {
    const pack = readFileSync(this.file(segment, 'pack'));
    for (const hash of live) {
      const location = this.index.get(hash);
      if (location) this.add(hash, pack.subarray(location.offset, location.offset + location.length));
    }
    this.flush();
    rmSync(this.file(segment, 'index'));
    for (const hash of hashes) if (this.index.get(hash)?.segment === segment) this.index.delete(hash);
    this.packBytes.delete(segment);
    rmSync(this.file(segment, 'pack'));
  }

  private add(hash: string, content: Buffer): void {
    if (this.batchBytes + content.length > BATCH_BYTES) this.flush();
    this.batch.set(hash, content);
    this.batchBytes += content.length;
  }

  private get index(): Map<string, Location> {
    return (this.loaded ??= this.load());
  }

  private load(): Map<string, Location> {
    const index = new Map<string, Location>();
    const names = readdirSync(privateFolder(this.folder));
    const segments = names.filter((name) => name.endsWith('.pack')).map((name) => parseInt(name, 10));
    for (const segment of segments.sort((a, b) => a - b)) {
      // A crash can leave a pack whose index was not yet written, or was already removed.
      if (!names.includes(`${segment}.index`)) {
        rmSync(this.file(segment, 'pack'));
        continue;
      }
      const records = readFileSync(this.file(segment, 'index'));
      const whole = records.length - (records.length % RECORD_BYTES);
      if (whole < records.length) truncateSync(this.file(segment, 'index'), whole);
      for (let at = 0; at < whole; at += RECORD_BYTES) {
        const [offset, length] = [records.readUInt32BE(at + 32), records.readUInt32BE(at + 36)];
        index.set(records.toString('hex', at, at + 32), { segment, offset, length });
      }
      this.packBytes.set(segment, statSync(this.file(segment, 'pack')).size);
      this.segment = segment;
    }
    return index;
  }

  private file(segment: number, kind: 'pack' | 'index'): string {
    return join(this.folder, `${segment}.${kind}`);
  }
}
