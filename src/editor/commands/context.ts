import * as vscode from 'vscode';
import { inertLine } from '../../core/visible-text';
import type { GuardLink } from '../guard-link';
import type { DemoSession } from '../panel/demo-session';
import type { Panel } from '../panel/panel';

export interface CommandContext {
  link: GuardLink;
  panel: Panel;
  demo: DemoSession;
  /** Any extension can execute a command, so one that grants something asks this unless the person picked it. */
  confirm: (question: string) => Promise<boolean>;
}

/** Arguments come from any extension, so each command checks its own. */
export type Command = (context: CommandContext, ...args: unknown[]) => Promise<unknown>;

const NOTIFIERS = {
  info: 'showInformationMessage',
  warning: 'showWarningMessage',
  error: 'showErrorMessage',
} as const;

export function tell(tone: keyof typeof NOTIFIERS, message: string): void {
  void vscode.window[NOTIFIERS[tone]](inertLine(message));
}
