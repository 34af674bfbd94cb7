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
  endsAt: number;
}

/** Rents one sandbox at a time, and sees that each is deleted. Calls must not overlap. */
export class Leases {
  /** Stored before a sandbox is asked for, and until it is known to be gone. */
  private readonly records: RecordFolder<Rented>;
  private current?: Rented & { lease: Lease; terms: string };
  private service?: RemoteService;

  constructor(
    stateDir: string,
    private readonly dist: string,
    private readonly serviceFor: (settings: RemoteSettings) => RemoteService,
  ) {
    this.records = new RecordFolder(join(stateDir, 'sandboxes'));
  }

  /** A sandbox that will last another `seconds`. */
  async take(settings: RemoteSettings, seconds: number): Promise<Lease> {
    const terms = digestOf(settings);
    if (this.current?.terms === terms && this.current.endsAt > Date.now() + seconds * 1000)
      return { ...this.current.lease, isNew: false };
    if (this.current) await this.end();
    this.service = this.serviceFor(settings);
    await this.end();
    const minutes = LIFETIME_MINUTES + Math.ceil(seconds / 60);
    const rented = {
      name: `firebreak-${randomBytes(8).toString('hex')}`,
      endsAt: Date.now() + minutes * 60_000,
    };
    this.records.save(rented.name, rented);
    const host = await this.service.create(rented.name, minutes);
    for (const name of ['remote.js', 'supervisor.js'])
      await host.upload(`${RUNNER_FOLDER}/${name}`, readFileSync(join(this.dist, name)));
    this.current = { ...rented, terms, lease: { host, mirror: new Mirror(), isNew: true } };
    return this.current.lease;
  }

  /** Deletes every sandbox on record, an earlier guard's too. One that cannot be deleted now is tried again later. */
  async end(): Promise<void> {
    this.current = undefined;
    for (const { name, endsAt } of this.service ? this.records.all() : []) {
      try {
        await this.service?.remove(name);
      } catch (error) {
        console.error(error);
        if (endsAt > Date.now()) continue;
      }
      this.records.remove(name);
    }
  }
}
