import { mkdtempSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Capability } from '../../core/capability';
import { newId } from '../../core/digest';
import type { Proposal } from '../../core/proposal';
import { contentOf, namesIn, statOf } from '../../platform/files';
import { privateFolder } from '../../platform/private-files';
import { Channel, type Field } from '../../sandbox/linux/channel';
import { lockTable } from '../../sandbox/linux/processes';
import type { Wrapper } from '../../sandbox/linux/wrapper';

const FORGOTTEN_AFTER_MS = 24 * 60 * 60_000;

export const ticketsFolder = (stateHome: string): string => join(stateHome, 'tickets');

/** Answers a wrapper's messages. */
export type Serve = (verb: string, fields: string[], id: string) => Promise<Field[]>;

/** The folders through which capabilities reach commands' wrappers. An agent's shim finds one by its plain files. */
export class Tickets {
  private spare?: Promise<string | undefined>;
  private readonly waiting = new Map<string, { folder: string; channel: Channel }>();

  constructor(
    private readonly stateHome: string,
    private readonly wrapper: Wrapper,
  ) {}

  /** Gives a folder that is no ticket yet. Its FIFOs take a process to make, so one is kept ready. */
  async prepare(): Promise<string> {
    void lockTable();
    const ready = this.spare;
    this.spare = undefined;
    const spare = await ready;
    const folder = join(privateFolder(ticketsFolder(this.stateHome)), `${Date.now()}-${newId()}`);
    renameSync(spare && statOf(spare) ? spare : await this.makeFolder(), folder);
    utimesSync(folder, new Date(), new Date());
    return folder;
  }

  /** Call when a command has started, and nothing waits for the guard. */
  keepOneReady(): void {
    this.spare ??= this.makeFolder().catch(() => undefined);
  }

  private async makeFolder(): Promise<string> {
    const folder = mkdtempSync(join(privateFolder(ticketsFolder(this.stateHome)), '.spare-'));
    await this.wrapper.makeFifos(folder);
    return folder;
  }

  /** `redeem` gets what the wrapper presents, and gives the handler of that message and of the rest. */
  issue(
    id: string,
    folder: string,
    { agent, action, call }: Proposal,
    capability: Capability,
    redeem: (presented: string, channel: Channel) => Serve,
  ): void {
    if (action.kind !== 'command') throw new Error('only a command has a ticket');
    const files = {
      agent,
      command: action.command,
      conversation: call?.conversation.slice(agent.length + 1) ?? '',
      cwd: action.cwd ?? '',
      capability: JSON.stringify(capability),
    };
    this.sweep(action.command);
    for (const [name, text] of Object.entries(files))
      writeFileSync(join(folder, name), text, { mode: 0o600 });
    let serve: Serve | undefined;
    const channel: Channel = new Channel(folder, async (verb, fields, question) => {
      if (!serve) {
        this.waiting.delete(id);
        rmSync(folder, { recursive: true, force: true });
        serve = redeem(fields[0] ?? '', channel);
      }
      return serve(verb, fields, question);
    });
    this.waiting.set(id, { folder, channel });
    this.wrapper.writeScript(folder);
  }

  isWaiting(id: string): boolean {
    return this.waiting.has(id);
  }

  /** With `mayStillCome`, the folder stays, so that a late wrapper refuses its command and does not run it unconfined. */
  revoke(id: string, { mayStillCome = false } = {}): void {
    const ticket = this.waiting.get(id);
    this.waiting.delete(id);
    ticket?.channel.close();
    if (!ticket) return;
    if (mayStillCome) writeFileSync(join(ticket.folder, 'expired'), '');
    else rmSync(ticket.folder, { recursive: true, force: true });
  }

  private sweep(command: string): void {
    const parent = ticketsFolder(this.stateHome);
    for (const folder of (namesIn(parent) ?? []).map((name) => join(parent, name))) {
      const isReplaced =
        statOf(join(folder, 'expired')) && contentOf(join(folder, 'command'))?.toString() === command;
      if (isReplaced || Date.now() - (statOf(folder)?.mtimeMs ?? 0) > FORGOTTEN_AFTER_MS)
        rmSync(folder, { recursive: true, force: true });
    }
  }
}
