import { filesIn, type ReadFile } from './read-job';
import type { Workers } from './workers';

const BATCH_PATHS = 256;
/** Enough that the workers never run out of files while the guard lists more. */
const BATCHES_AHEAD = 3;

/** Has the workers look at, read and hash new files, while the guard's own thread goes on listing and classing. */
export class ReadAhead<Item extends { path: string }> {
  private readonly unsent: Item[] = [];
  private readonly sent: { items: Item[]; files: Promise<(ReadFile | undefined)[]> }[] = [];

  /** `use` is called once for each item. It gets no file where the guard must look for itself. */
  constructor(
    private readonly workers: Workers,
    private readonly seed: number,
    private readonly use: (item: Item, file?: ReadFile) => void,
  ) {}

  /** Whether the caller should wait for `useSome` before it adds more. */
  get isFull(): boolean {
    return this.sent.length > BATCHES_AHEAD;
  }

  get isEmpty(): boolean {
    return this.sent.length + this.unsent.length === 0;
  }

  add(item: Item): void {
    this.unsent.push(item);
    if (this.unsent.length >= BATCH_PATHS) this.send(this.unsent.splice(0));
  }

  async useSome(): Promise<void> {
    const oldest = this.sent.shift();
    // A few files are read sooner here than sent.
    if (!oldest) return this.unsent.splice(0).forEach((item) => this.use(item));
    const files = await oldest.files;
    const done = oldest.items.splice(0, files.length);
    if (oldest.items.length > 0) this.send(oldest.items);
    done.forEach((item, at) => this.use(item, files[at]));
  }

  private send(items: Item[]): void {
    const job = { paths: items.map(({ path }) => path).join('\0'), seed: this.seed, now: Date.now() };
    const files = this.workers
      .read(job)
      .then((result) => (result ? filesIn(result, job) : items.map(() => undefined)));
    this.sent.push({ items, files });
  }
}
