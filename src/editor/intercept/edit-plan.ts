import { lstatSync, readdirSync } from 'node:fs';
import { EOL } from 'node:os';
import * as vscode from 'vscode';
import { isInside } from '../../core/paths';
import { pathsOf, type Change } from '../../core/proposal';
import { ifPresent } from '../../platform/errors';
import { eolOf } from '../person/documents';
import type { FileStep, Step, TextStep } from './edit-steps';
import { guardedPath, transfer } from './targets';
import { applyReplacements } from './text-edits';

/** Where a path's content comes from, part of the way through an edit. */
type Source = { text: string } | { onDisk: string } | undefined;

const BOM = '\ufeff';

const impossible = (why: string): Error => new Error(`The edit was not applied: ${why}.`);

/**
 * Works out what an edit would do, without doing it. A step that VS Code would fail at is refused here,
 * because VS Code does not take back the steps before it.
 */
export class EditPlan {
  readonly changes: Change[] = [];
  /** The steps to carry out, without those that their own options skip. */
  readonly steps: Step[] = [];
  /** Files whose text edits were proposed as writes, and so must reach the disk. */
  toSave: string[] = [];
  private readonly bases = new Map<vscode.TextDocument, string>();

  private constructor(
    private readonly agent: string,
    /** The paths that the edit creates or renames. */
    private readonly placed: string[],
  ) {}

  static async of(agent: string, steps: readonly Step[]): Promise<EditPlan> {
    const placed = steps
      .flatMap((step) => (step.kind === 'rename' ? [step.from, step.uri] : []))
      .flatMap((uri) => guardedPath(agent, uri) ?? []);
    const plan = new EditPlan(agent, placed);
    // Text edits that follow one another all refer to the text as it was before the first of them.
    let batch: TextStep[] = [];
    for (const step of steps) {
      if (step.kind === 'text') batch.push(step);
      else {
        await plan.addText(batch);
        batch = [];
        plan.addFile(step);
      }
    }
    await plan.addText(batch);
    return plan;
  }

  /** Whether every document still has the text that the plan was made from. */
  isCurrent(): boolean {
    return [...this.bases].every(([document, base]) => document.getText() === base);
  }

  private addFile(step: FileStep): void {
    const change = this.changeOf(step);
    if (change && !this.isNeeded(step, change)) return;
    this.steps.push(step);
    if (!change) return;
    this.changes.push(change);
    if (change.op !== 'delete') this.placed.push(...pathsOf(change).slice(-1));
    this.toSave = this.toSave.flatMap((path) => {
      if (change.op === 'rename' && isInside(path, change.from))
        return change.to + path.slice(change.from.length);
      return pathsOf(change).some((gone) => isInside(path, gone)) ? [] : path;
    });
  }

  private changeOf(step: FileStep): Change | undefined {
    if (step.kind === 'rename') return transfer(this.agent, 'rename', step.from, step.uri);
    const path = guardedPath(this.agent, step.uri);
    if (!path) return undefined;
    if (step.kind === 'delete') return { op: 'delete', path };
    return { op: 'write', path, base64: step.contents.toString('base64') };
  }

  private isNeeded({ kind, options }: FileStep, change: Change): boolean {
    if (change.op === 'delete') {
      if (!this.exists(change.path)) {
        if (options.ignoreIfNotExists) return false;
        throw impossible(`${change.path} does not exist`);
      }
      if (kind === 'delete' && !options.recursive && this.hasChildren(change.path))
        throw impossible(`${change.path} is a folder that is not empty`);
      return true;
    }
    const target = 'to' in change ? change.to : change.path;
    const onlyCaseDiffers = 'from' in change && change.from.toLowerCase() === target.toLowerCase();
    if (this.exists(target) && !options.overwrite && !onlyCaseDiffers) {
      if (options.ignoreIfExists) return false;
      throw impossible(`${target} already exists`);
    }
    if ('from' in change && !this.exists(change.from)) throw impossible(`${change.from} does not exist`);
    return true;
  }

  private async addText(batch: readonly TextStep[]): Promise<void> {
    const byPath = new Map<string, TextStep[]>();
    for (const step of batch) {
      this.steps.push(step);
      const path = guardedPath(this.agent, step.uri);
      if (!path) continue;
      if (!byPath.has(path)) byPath.set(path, []);
      byPath.get(path)?.push(step);
    }
    for (const [path, edits] of byPath) {
      const { base, eol, bom } = await this.textAt(path);
      const text = applyReplacements(base, eol, edits);
      if (this.placed.some((placed) => isInside(path, placed))) this.addWrite(path, bom + text);
      else this.changes.push({ op: 'buffer', path, base, text });
    }
  }

  private addWrite(path: string, text: string): void {
    const last = this.changes.findLastIndex((change) => pathsOf(change).some((at) => isInside(path, at)));
    const write = { op: 'write', path, base64: Buffer.from(text).toString('base64') } as const;
    if (this.changes[last]?.op === 'write') this.changes[last] = write;
    else this.changes.push(write);
    if (!this.toSave.includes(path)) this.toSave.push(path);
  }

  private async textAt(path: string): Promise<{ base: string; eol: string; bom: string }> {
    const source = this.sourceOf(path);
    if (!source || !this.exists(path)) throw impossible(`${path} does not exist`);
    if ('text' in source) {
      const bom = source.text.startsWith(BOM) ? BOM : '';
      return {
        base: source.text.slice(bom.length),
        eol: /\r?\n/.exec(source.text)?.[0] ?? defaultEol(path),
        bom,
      };
    }
    const document = await vscode.workspace.openTextDocument(vscode.Uri.file(source.onDisk));
    this.bases.set(document, document.getText());
    return {
      base: document.getText(),
      eol: eolOf(document),
      bom: document.encoding === 'utf8bom' ? BOM : '',
    };
  }

  /** Follows a path back through the changes so far. */
  private sourceOf(path: string): Source {
    let at = path;
    for (const change of this.changes.toReversed()) {
      if (change.op === 'buffer' && change.path === at) return { text: change.text };
      if (change.op === 'write' && change.path === at)
        return { text: Buffer.from(change.base64, 'base64').toString() };
      if (change.op === 'delete' && isInside(at, change.path)) return undefined;
      if ('to' in change && isInside(at, change.to)) at = change.from + at.slice(change.to.length);
      else if (change.op === 'rename' && isInside(at, change.from)) return undefined;
    }
    return { onDisk: at };
  }

  private exists(path: string): boolean {
    const source = this.sourceOf(path);
    return !!source && ('text' in source || !!ifPresent(() => lstatSync(source.onDisk)));
  }

  private hasChildren(path: string): boolean {
    const source = this.sourceOf(path);
    if (!source || 'text' in source || !lstatSync(source.onDisk).isDirectory()) return false;
    return readdirSync(source.onDisk).some((name) =>
      this.exists(vscode.Uri.joinPath(vscode.Uri.file(path), name).fsPath),
    );
  }
}

function defaultEol(path: string): string {
  const setting = vscode.workspace.getConfiguration('files', vscode.Uri.file(path)).get<string>('eol');
  return setting === '\n' || setting === '\r\n' ? setting : EOL;
}
