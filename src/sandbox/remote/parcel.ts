import { gunzipSync, gzipSync } from 'node:zlib';

/** One step that brings the remote copy up to date. */
export type Step = { path: string } & (
  | { op: 'remove' }
  | { op: 'folder'; mode: number }
  | { op: 'link'; target: string }
  | { op: 'file'; mode: number; mtimeMs: number; content: Buffer }
);

const LENGTH_BYTES = 4;

/** Gzip of: a header's length, the steps as JSON with each content's size in its place, then the contents. */
export function packParcel(steps: readonly Step[]): Buffer {
  const header = Buffer.from(
    JSON.stringify(
      steps.map((step) => (step.op === 'file' ? { ...step, content: step.content.length } : step)),
    ),
  );
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(header.length);
  const contents = steps.flatMap((step) => (step.op === 'file' ? [step.content] : []));
  return gzipSync(Buffer.concat([length, header, ...contents]), { level: 1 });
}

export function unpackParcel(parcel: Buffer): Step[] {
  const bytes = gunzipSync(parcel);
  let at = LENGTH_BYTES + bytes.readUInt32BE();
  return JSON.parse(bytes.toString('utf8', LENGTH_BYTES, at), (key, value: unknown) =>
    key === 'content' ? bytes.subarray(at, (at += value as number)) : value,
  ) as Step[];
}
