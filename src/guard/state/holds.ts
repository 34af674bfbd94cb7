import { join } from 'node:path';
import { readRecord, writeRecord } from '../../platform/records';
import type { Reserve } from '../../platform/reserve';
import type { Hold } from '../../protocol/guard-api';

export const EVERY_AGENT = '*';
/** These ways in do not show who is calling, so any held agent could be. */
const NAMELESS = ['cli', 'mcp', 'lm-tools'];

/** The agents whose writes and commands are refused until a person releases them. */
export class Holds {
  private readonly file: string;
  private holds: Hold[];

  constructor(
    stateDir: string,
    private readonly reserve: Reserve,
    private readonly onChange: () => void,
  ) {
    this.file = join(stateDir, 'holds.json');
    this.holds = readRecord(this.file) ?? [];
  }

  get all(): Hold[] {
    return this.holds;
  }

  on(agent: string): Hold | undefined {
    return this.holds.find(
      (hold) =>
        hold.agent === agent ||
        hold.agent === EVERY_AGENT ||
        (hold.coversNameless && NAMELESS.includes(agent)),
    );
  }

  place(agent: string, reason: string, receipt: string): void {
    const others = this.holds.filter((hold) => hold.agent !== agent);
    this.replace([...others, { agent, at: new Date().toISOString(), reason, receipt, coversNameless: true }]);
  }

  /** Releases one agent, or all of them. Returns how many holds ended. */
  release(agent?: string): number {
    const count = this.holds.length;
    this.replace(this.holds.filter((hold) => agent !== undefined && hold.agent !== agent));
    return count - this.holds.length;
  }

  private replace(holds: Hold[]): void {
    this.holds = holds;
    this.onChange();
    this.reserve.drawOn(() => writeRecord(this.file, holds));
  }
}
