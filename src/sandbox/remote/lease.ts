import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../core/digest';
import { RecordFolder } from '../../platform/records';
import { RUNNER_FOLDER, type RemoteHost, type RemoteService, type RemoteSettings } from './host';
import { Mirror } from './mirror';

/** The service deletes a sandbox this long after its first measurement could have ended, even if the guard has died. */
const LIFETIME_MINUTES = 30;

export interface Lease {
  host: RemoteHost;
  mirror: Mirror;
  isNew: boolean;
}

interface Rented {
  name: string;
  /** Only this service is asked to delete it. */
  url: string;
  endsAt: number;
  /** The service has not said whether it made the sandbox, so it may yet appear. */
  isUnanswered: boolean;
}

/** Rents one sandbox at a time, and sees that each is deleted. Calls must not overlap. */
export class Leases {
  /** Stored before a sandbox is asked for, and until it is known to be gone. */
  private readonly records: RecordFolder<Rented>;
  private current?: { lease: Lease; cacheKey: string; endsAt: number };
  private account?: { url: string; service: RemoteService };

  constructor(
    stateDir: string,
    private readonly dist: string,
    private readonly serviceFor: (settings: RemoteSettings) => RemoteService,
  ) {
    this.records = new RecordFolder(join(stateDir, 'sandboxes'));
  }

  get hasRecords(): boolean {
    return this.records.all().length > 0;
  }

  /** A sandbox that will last another `seconds`. */
  async take(settings: RemoteSettings, seconds: number): Promise<Lease> {
    const cacheKey = digestOf(settings);
    if (this.current?.cacheKey === cacheKey && this.current.endsAt > Date.now() + seconds * 1000)
      return { ...this.current.lease, isNew: false };
    if (this.current) await this.end();
    const service = await this.startAfresh(settings);
    const minutes = LIFETIME_MINUTES + Math.ceil(seconds / 60);
    const [name, endsAt] = [`firebreak-${randomBytes(8).toString('hex')}`, Date.now() + minutes * 60_000];
    const record = (isUnanswered: boolean) =>
      this.records.save(name, { name, url: settings.url, endsAt, isUnanswered });
    record(true);
    const host = await service.create(name, minutes).catch((error: unknown) => {
      if ((error as { isRefusal?: boolean }).isRefusal) record(false);
      throw error;
    });
    record(false);
    for (const file of ['remote.js', 'supervisor.js'])
      await host.upload(`${RUNNER_FOLDER}/${file}`, readFileSync(join(this.dist, file)));
    this.current = { cacheKey, endsAt, lease: { host, mirror: new Mirror(), isNew: true } };
    return this.current.lease;
  }

  /** Turns to this service, and deletes what an earlier guard or a failure left there. */
  async startAfresh(settings: RemoteSettings): Promise<RemoteService> {
    const service = this.serviceFor(settings);
    this.account = { url: settings.url, service };
    await this.end();
    return service;
  }

  /** Deletes every sandbox on record. One that cannot be deleted now is tried again later. */
  async end(): Promise<void> {
    this.current = undefined;
    const { account } = this;
    if (!account) return;
    const isGone = async ({ name, url, isUnanswered }: Rented) =>
      url === account.url && ((await account.service.remove(name)) || !isUnanswered);
    await Promise.all(
      this.records.all().map(async (rented) => {
        const gone = await isGone(rented).catch(console.error);
        if (gone || rented.endsAt < Date.now()) this.records.remove(rented.name);
      }),
    );
  }
}
