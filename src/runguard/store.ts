import { closeSync, openSync, readdirSync, readFileSync, readSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../core/digest';
import { privateFolder } from '../platform/private-files';
import { appendWhole } from '../platform/records';

/** An index record: SHA-256, then offset and length as 32-bit integers. */
const RECORD_BYTES = 40;
const SEGMENT_BYTES = 128 * 1024 * 1024;
const BATCH_BYTES = 8 * 1024 * 1024;

interface Location {
  segment: number;
  offset: number;
  length: number;
}

/** Content-addressed file contents, each stored once. Packs are far quicker to write than a file a blob. */
export class BlobStore {
  private loaded?: Map<string, Location>;
  private segment = 1;
  private readonly batch = new Map<string, Buffer>();
  private batchBytes = 0;

  constructor(private readonly folder: string) {}

  /** The content is durable after the next `flush`. */
  put(content: Buffer): string {
    const hash = sha256(content);
    if (this.has(hash)) return hash;
    if (this.batchBytes + content.length > BATCH_BYTES) this.flush();
    this.batch.set(hash, content);
    this.batchBytes += content.length;
    return hash;
  }

  has(hash: string): boolean {
    return this.batch.has(hash) || this.index.has(hash);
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
    let offset = appendWhole(this.file(segment, 'pack'), Buffer.concat([...this.batch.values()]));
    const records = Buffer.alloc(this.batch.size * RECORD_BYTES);
    const locations = [...this.batch].map(([hash, { length }], position): [string, Location] => {
      const at = position * RECORD_BYTES;
      records.write(hash, at, 'hex');
      records.writeUInt32BE(offset, at + 32);
      records.writeUInt32BE(length, at + 36);
      offset += length;
      return [hash, { segment, offset: offset - length, length }];
    });
    appendWhole(this.file(segment, 'index'), records);
    for (const [hash, location] of locations) index.set(hash, location);
    this.batch.clear();
    this.batchBytes = 0;
    if (offset > SEGMENT_BYTES) this.segment++;
  }

  private get index(): Map<string, Location> {
    return (this.loaded ??= this.load());
  }

  private load(): Map<string, Location> {
    const index = new Map<string, Location>();
    for (const name of readdirSync(privateFolder(this.folder)).filter((each) => each.endsWith('.index'))) {
      const segment = parseInt(name, 10);
      const records = readFileSync(this.file(segment, 'index'));
      const whole = records.length - (records.length % RECORD_BYTES);
      if (whole < records.length) truncateSync(this.file(segment, 'index'), whole);
      for (let at = 0; at < whole; at += RECORD_BYTES) {
        const [offset, length] = [records.readUInt32BE(at + 32), records.readUInt32BE(at + 36)];
        index.set(records.toString('hex', at, at + 32), { segment, offset, length });
      }
      this.segment = Math.max(this.segment, segment);
    }
    return index;
  }

  private file(segment: number, kind: 'pack' | 'index'): string {
    return join(this.folder, `${segment}.${kind}`);
  }
}
