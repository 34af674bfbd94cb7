import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { CallTag } from '../../core/proposal';
import type { Receipt } from '../../core/receipt';
import { RecordFolder } from '../../platform/records';
import type { ApprovedWrites, EditCheckpoint, PolicyContext, StagedResult } from '../contracts';

/** An admitted action that has not finished. It is stored, so that a restarted guard still checks it. */
export interface OpenAction {
  receipt: Receipt;
  terms: PolicyContext;
  openedAt: number;
  expiresAt: number;
  /** Absent for a command, whose checkpoint is RunGuard's. */
  edit?: EditCheckpoint;
  admitted: ApprovedWrites;
  call?: CallTag;
  /** For what a fenced command left running, which needs a receipt only if it changes something. */
  isFollowUp?: boolean;
  /** For a staged result that is landing. */
  staged?: StagedResult;
}

const ENDED = '.ended';

export class OpenActions {
  private readonly folder: string;
  private readonly records: RecordFolder<OpenAction>;
  private readonly actions: Map<string, OpenAction>;

  constructor(
    stateDir: string,
    private readonly onChange: () => void,
  ) {
    this.folder = join(stateDir, 'actions');
    this.records = new RecordFolder(this.folder);
    this.actions = new Map(this.records.all().map((action) => [action.receipt.id, action]));
    for (const name of readdirSync(this.folder))
      if (name.endsWith(ENDED) && !this.actions.has(basename(name, ENDED))) rmSync(join(this.folder, name));
  }

  get all(): OpenAction[] {
    return [...this.actions.values()];
  }

  /** The commands that could be changing anything, since no sandbox holds them. */
  get commands(): OpenAction[] {
    return this.all.filter(({ edit, receipt }) => !edit && !receipt.confinement);
  }

  get editedPaths(): Set<string> {
    return new Set(this.all.flatMap((action) => action.edit?.paths ?? []));
  }

  get(id: string): OpenAction | undefined {
    return this.actions.get(id);
  }

  add(action: OpenAction): void {
    this.records.save(action.receipt.id, action);
    this.actions.set(action.receipt.id, action);
    this.onChange();
  }

  /** Lets a restarted guard check the action at once. An empty file costs no wait for the disk. */
  noteEnded(id: string): void {
    writeFileSync(join(this.folder, id + ENDED), '', { mode: 0o600 });
  }

  hasEnded(id: string): boolean {
    return existsSync(join(this.folder, id + ENDED));
  }

  remove(id: string): void {
    this.actions.delete(id);
    this.records.remove(id);
    rmSync(join(this.folder, id + ENDED), { force: true });
    this.onChange();
  }
}
