import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../platform/errors';

/** A refresh waits this many times as long as the last reading took, so that a busy agent keeps most of the guard's time. */
const REST_FACTOR = 3;

type Work<Value> = (isWanted: () => boolean) => Promise<Value>;

interface Job<Value> {
  key: string;
  revision: string;
  work: Work<Value>;
  running?: boolean;
  result?: { value?: Value; failure?: string };
}

/** A reading of the whole ledger, which the panel must not wait for: it has reviews to show. */
export class Background<Value> {
  private job?: Job<Value>;

  constructor(private readonly onResult: () => void) {}

  /** The latest result for `key`, if there is one yet. A new `revision` has it read again. */
  get(key: string, revision: string, work: Work<Value>): Job<Value>['result'] {
    const isNew = this.job?.key !== key;
    const job = this.job && !isNew ? this.job : { key, revision, work };
    const isOutdated = isNew || job.revision !== revision;
    this.job = Object.assign(job, { revision, work });
    if (isOutdated && !this.job.running) void this.run(this.job);
    return this.job.result;
  }

  stop(): void {
    this.job = undefined;
  }

  private async run(job: Job<Value>): Promise<void> {
    const isWanted = () => this.job === job;
    job.running = true;
    for (let read; read !== job.revision && isWanted();) {
      read = job.revision;
      const started = Date.now();
      job.result = await job.work(isWanted).then(
        (value) => ({ value }),
        (error: unknown) => ({ failure: messageOf(error) }),
      );
      if (isWanted()) this.onResult();
      await sleep(REST_FACTOR * (Date.now() - started));
    }
    job.running = false;
  }
}
