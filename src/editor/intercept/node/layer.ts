import { join } from 'node:path';
import { messageOf } from '../../../platform/errors';
import type { Agent } from './agent';
import { Bursts } from './bursts';
import type { BurstRules } from './bursts/rules';
import { Callers, type OTHER } from './callers';
import { FileCalls } from './file-calls';
import { guardRequests } from './fetch-calls';
import { FsProxies } from './fs-proxies';
import { Patches } from './patches';
import { guardProcesses } from './process-calls';
import { callFrom } from './test-calls';

/** The wrappers of Node's `fs`, `child_process` and `fetch`. They serve the whole process, and are off until needed. */
export class NodeLayer {
  readonly bursts: Bursts;
  readonly callers = new Callers<Agent>(() => this.isOn && this.bursts.noteAgent());
  private readonly patches = new Patches();
  private readonly proxies = new FsProxies(this.callers, () => this.isOn);
  private readonly files: FileCalls;
  private isOn = false;

  constructor(mayBeSecret: (path: string) => boolean, rules: BurstRules) {
    this.bursts = new Bursts(rules, mayBeSecret);
    this.files = new FileCalls(this.callers, mayBeSecret, this.bursts);
  }

  /** Throws the reason if this Node cannot be wrapped. */
  switchOn(): void {
    if (this.isOn) return;
    try {
      this.files.install(this.patches);
      this.proxies.install(this.patches);
      guardProcesses(this.patches, this.callers);
      guardRequests(this.patches, this.callers);
      this.callers.standIns.watch();
      this.check();
    } catch (error) {
      this.patches.undo();
      throw error;
    }
    this.isOn = true;
  }

  /** Files that are still open must be able to reach the guard when they close. */
  switchOff(): void {
    if (!this.isOn || this.files.hasOpenFiles) return;
    this.patches.undo();
    this.isOn = false;
  }

  setOwners(owners: [folder: string, owner: Agent | typeof OTHER][], hosts?: string[]): void {
    this.callers.stack.setOwners(owners, hosts);
    this.proxies.distrust();
  }

  /** The wrappers rest on Node's internals, so a made-up extension shows that calls still arrive, and whose they are. */
  private check(): void {
    const folder = join(process.execPath, 'firebreak-check');
    const missing = join(folder, 'missing');
    const arrived = new Error('arrived');
    const arrive = () => {
      throw arrived;
    };
    const places = new Proxy({}, { get: arrive });
    this.setOwners([[folder, { places, carryOutNow: arrive } as unknown as Agent]]);
    const fs = process.getBuiltinModule('node:fs');
    const calls = {
      writeFileSync: () => callFrom(folder, fs.writeFileSync, missing, ''),
      openSync: () => callFrom(folder, fs.openSync, missing, 'w'),
      spawnSync: () =>
        callFrom(folder, process.getBuiltinModule('node:child_process').spawnSync, process.execPath, [
          '--version',
        ]),
    };
    for (const [name, call] of Object.entries(calls)) {
      let outcome = 'it went past';
      try {
        call();
      } catch (error) {
        if (error === arrived) continue;
        outcome = messageOf(error);
      }
      throw new Error(`Firebreak cannot wrap ${name} in Node ${process.version}: ${outcome}.`);
    }
  }
}
