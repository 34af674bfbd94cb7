import { parse as parseJson } from 'jsonc-parser';
import { peek } from '../adapters/fields';
import type { Machine } from '../setup/agents';
import { agentProcess, startedSince } from './agent-process';
import { COPILOT_RECORD, copilotSettings, recordPath, textOf } from './places';

/** A program that embeds Copilot, as VS Code does, decides for itself what the shell reads. */
const EMBEDDED = /^--(server|headless|stdio|acp|ahp|ui-server)/;

/** Whether Copilot CLI passes its BASH_ENV on to the shell. */
export function copilotKeepsBashEnv(machine: Machine & { pid: number }): boolean {
  const copilot = agentProcess('copilot', machine.pid);
  return (
    copilot !== undefined &&
    !copilot.args.some((arg) => EMBEDDED.test(arg)) &&
    startedSince(copilot, recordPath(COPILOT_RECORD, machine.stateHome)) &&
    peek(parseJson(textOf(copilotSettings(machine))), 'bashEnv') === true
  );
}
