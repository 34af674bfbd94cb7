import { basename } from 'node:path';
import type { Call, Program } from '../../call';
import { hasScheme, reach } from './addresses';
import { irreversible, needsReview, printsCredentials } from './hazards';
import { byVerb, valuesOf, type Action, type Line, type Tool } from './verbs';

/** Options whose file proves who the caller is, and is not sent. */
const IDENTIFIES = /^(-i|--[\w-]*(key|cert|kubeconfig|identity|credential|password|token)[\w-]*)(=|$)/;

function contactService(call: Call, { tool, options }: Line, sends: boolean): void {
  const endpoints = valuesOf(options, tool.endpoints);
  for (const endpoint of endpoints) reach(call, endpoint, { sends });
  if (endpoints.length === 0)
    call.contact(tool.service ?? `${call.name}'s service`, { configured: true, sends });
  for (const arg of call.args) {
    const path = /(?:^|=)(?:fileb?:\/\/|@)(.+)$/s.exec(arg)?.[1];
    if (path && call.kindOf(path) === 'file') call.read(path);
  }
}

/** A command that changes something elsewhere may upload any file that it names. */
function readNamedFiles(call: Call): void {
  call.args.forEach((arg, at) => {
    const path = arg.slice(arg.lastIndexOf('=') + 1);
    const identifies = IDENTIFIES.test(arg.startsWith('-') ? arg : (call.args[at - 1] ?? ''));
    if (path && !identifies && call.kindOf(path) === 'file') call.read(path);
  });
}

export const harmless: Action = () => {};

export const measured: Action = (call, { title }) =>
  call.opaque(`the effects of ${title} cannot be known by reading`);

export const looks: Action = (call, line) => contactService(call, line, false);

export const changes: Action = (call, line) => {
  readNamedFiles(call);
  contactService(call, line, true);
};

export const destroys: Action = (call, line) => {
  irreversible(call, `${line.title} would delete or replace things in ${line.tool.service ?? 'a service'}`);
  changes(call, line);
};

export const reveals: Action = (call, { title }) => printsCredentials(call, title);

/** `what` completes a sentence that starts with the command. */
export const reviewed =
  (what: string): Action =>
  (call, { title }) =>
    needsReview(call, `${title} ${what}`);

export const final =
  (what: string): Action =>
  (call, { title }) =>
    irreversible(call, `${title} ${what}`);

export const both =
  (...actions: Action[]): Action =>
  (call, line) =>
    actions.forEach((action) => action(call, line));

export const signsIn = reviewed("would change the user's sign-in or settings");

/** Copies between this machine and a store: the last operand is the destination. */
export const transfers =
  (isRemote: (path: string) => boolean = hasScheme): Action =>
  (call, line) => {
    const target = line.operands.at(-1) ?? '-';
    const sources = line.operands.slice(0, -1);
    for (const path of line.operands.filter((each) => each !== '-' && !isRemote(each)))
      if (path !== target || sources.some((source) => !isRemote(source)))
        call.read(path, { recursive: true });
    const uploads = line.operands.slice(1).some(isRemote);
    contactService(call, line, uploads);
    if (uploads || target === '-') return;
    const many =
      ['recursive', 'r', 'R'].some((name) => line.options.has(name)) || !/ (cp|copyto)$/.test(line.title);
    if (many || sources.length !== 1 || sources.some((source) => source.includes('*')))
      call.opaque(`${line.title} writes files whose names the other end chooses`);
    const intoFolder = target.endsWith('/') || call.kindOf(target) === 'dir';
    for (const source of sources) call.write(intoFolder ? `${target}/${basename(source)}` : target);
  };

/** A client of a service: whatever its rules do not name is taken to change something there. */
export const client = (service: string, tool: Omit<Tool, 'otherwise'>): Program =>
  byVerb({ service, otherwise: changes, ...tool, rules: { ...tool.rules, 'help|version $': harmless } });
