import * as z from 'zod';
import { AGENT_IDS } from '../core/hook';
import { MODES, SANDBOX_BACKENDS, SHIPPED_POLICIES } from '../core/policy/policy';
import { SHELLS } from '../core/proposal';
import { KINDS, OUTCOME_FILTERS, SEARCH_LIMIT } from '../core/timeline';
import { UserError } from '../platform/errors';
import type { Params } from '../platform/rpc';
import type { GuardApi } from './guard-api';
import type { ReceiptApi } from './timeline-api';

type Schemas<Api> = { [Method in keyof Api]: z.ZodType<Params<Api, Method>> };

const path = z.string().min(1).max(8192);
const id = z.string().min(1).max(200);
const nothing = z.object({}).transform((): Record<string, never> => ({}));

const page = z.object({ limit: z.int().min(1).max(5000), before: z.int().min(0).optional() });

const run = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['run', 'conversation']), id }),
  z.object({ kind: z.literal('stretch'), id, agent: id, from: id, to: id }),
]);

const filter = z.object({
  agent: id.optional(),
  outcome: z.enum(OUTCOME_FILTERS).optional(),
  kind: z.enum(KINDS).optional(),
  text: z.string().max(SEARCH_LIMIT, `A search is limited to ${SEARCH_LIMIT} characters`).optional(),
  run: run.optional(),
});

const RECEIPT_SCHEMAS: Schemas<ReceiptApi> = {
  receipts: page,
  search: page.extend({ filter, forExport: z.boolean().optional() }),
  agents: nothing,
  receipt: z.object({ id }),
  diffs: z.object({ id }),
  sides: z.object({ id, path }),
  findRun: z.object({ id }),
  runSummary: z.object({ id }),
  runSides: z.object({ id, revision: id, path }),
  verify: nothing,
};

const MAX_CHANGES = 10_000;

const scope = z.array(z.string()).max(200);

const change = z.discriminatedUnion('op', [
  z.object({ op: z.literal('write'), path, base64: z.string() }),
  z.object({ op: z.literal('buffer'), path, base: z.string(), text: z.string() }),
  z.object({ op: z.literal('delete'), path }),
  z.object({ op: z.literal('mkdir'), path }),
  z.object({ op: z.literal('rename'), from: path, to: path }),
  z.object({ op: z.literal('copy'), from: path, to: path }),
]);

const edit = z.object({ kind: z.literal('edit'), changes: z.array(change).max(MAX_CHANGES) });
const command = z.object({
  kind: z.literal('command'),
  command: z.string(),
  shell: z.enum(SHELLS),
  cwd: path.optional(),
  stdin: z.string().optional(),
});

const env = z.record(z.string(), z.string()).optional();

const proposal = z.object({
  agent: id,
  action: z.discriminatedUnion('kind', [edit, command]),
  stream: z.string().optional(),
  scope: scope.optional(),
  within: z.array(scope).max(100).optional(),
  wraps: z.boolean().optional(),
  withholds: z.boolean().optional(),
  env,
});
const wait = z.number().min(0).optional();

const activity = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('files'), paths: z.array(path), agent: id.optional() }),
  z.object({ kind: z.literal('terminal'), command: z.string() }),
]);

const text = z.string();
const fileEdit = z.discriminatedUnion('op', [
  z.object({ op: z.literal('write'), path, text }),
  z.object({
    op: z.literal('replace'),
    path,
    replacements: z.array(z.object({ old: text, new: text, all: z.boolean().optional() })),
  }),
  z.object({ op: z.literal('patch'), path, lines: z.array(text), moveTo: path.optional() }),
  z.object({ op: z.literal('delete'), path }),
  z.object({ op: z.literal('mkdir'), path }),
  z.object({ op: z.literal('unknown'), path, fragment: text }),
]);
const use = z.discriminatedUnion('kind', [
  command,
  z.object({ kind: z.literal('edit'), edits: z.array(fileEdit).max(MAX_CHANGES) }),
  z.object({ kind: z.literal('read'), paths: z.array(path).max(MAX_CHANGES) }),
  z.object({ kind: z.literal('fetch'), urls: z.array(text).max(100) }),
  z.object({ kind: z.literal('tool'), input: text }),
  z.object({ kind: z.literal('inert') }),
]);
const call = z.object({
  name: text.max(500),
  use,
  id: text.optional(),
  stamp: text.optional(),
  format: text.optional(),
  lane: text.optional(),
  background: z.boolean().optional(),
});
const origin = { agent: z.enum(AGENT_IDS), conversation: text, cwd: path.optional(), root: path.optional() };
const event = z.discriminatedUnion('phase', [
  z.object({ ...origin, phase: z.literal('before'), call }),
  z.object({
    ...origin,
    phase: z.literal('after'),
    call,
    exitCode: z.number().optional(),
    failed: z.boolean().optional(),
  }),
  z.object({ ...origin, phase: z.literal('stop') }),
  z.object({ ...origin, phase: z.literal('other') }),
]);

const undoRequest = z.object({
  id,
  wholeRun: z.boolean().optional(),
  redo: z.boolean().optional(),
  paths: z.array(path).max(MAX_CHANGES).optional(),
  part: z.enum(['kept', 'restored']).optional(),
});

const SCHEMAS: Schemas<GuardApi> = {
  propose: z.object({ proposal, wait, tied: z.boolean().optional(), hasInput: z.boolean().optional() }),
  finish: z.object({
    id,
    exitCode: z.number().optional(),
    failed: z.boolean().optional(),
    withholds: z.boolean().optional(),
    cancelled: z.boolean().optional(),
  }),
  perform: z.object({ proposal: proposal.extend({ action: edit }), wait }),
  hook: z.object({
    event,
    env,
    deadline: z.number(),
    canWithhold: z.boolean(),
    wraps: z.boolean().optional(),
  }),
  check: z.object({ proposal }),
  measure: z.object({ proposal }),
  confirmPerson: z.object({ question: text.max(1000) }),
  collectGarbage: nothing,
  ping: nothing,
  cancelMeasurement: z.object({ id }),
  probeFork: nothing,
  trust: z.object({ id }),
  forget: z.object({ key: id }),
  status: nothing,
  ...RECEIPT_SCHEMAS,
  approve: z.object({
    id,
    revision: z.string().optional(),
    remember: z.boolean().optional(),
    always: z.boolean().optional(),
    paths: z.array(path).min(1).max(MAX_CHANGES).optional(),
  }),
  setPolicy: z.discriminatedUnion('key', [
    z.object({ key: z.literal('extends'), value: z.enum(SHIPPED_POLICIES) }),
    z.object({ key: z.literal('mode'), value: z.enum(MODES) }),
    z.object({ key: z.literal('fork.backend'), value: z.enum(SANDBOX_BACKENDS) }),
  ]),
  explainPath: z.object({ path }),
  reject: z.object({ id, note: z.string().max(4000).optional() }),
  release: z.object({ agent: id.optional() }),
  previewUndo: undoRequest,
  undo: undoRequest.extend({ revision: id.optional(), skipConflicts: z.boolean().optional() }),
  acceptPolicy: z.object({ file: path, digest: z.string() }),
  startRun: z.object({ scope }),
  endRun: nothing,
  stop: nothing,
  attach: z.object({ roots: z.array(path) }),
  unsaved: z.object({ paths: z.array(path) }),
  beginActivity: z.object({ id, activity }),
  endActivity: z.object({ id }),
};

export function parseRequest(method: string, params: unknown): [keyof GuardApi, never] {
  if (!Object.hasOwn(SCHEMAS, method)) {
    throw new UserError(
      `The running guard does not know the request "${method}". After an upgrade, run "firebreak stop".`,
    );
  }
  const parsed = SCHEMAS[method as keyof GuardApi].safeParse(params);
  if (!parsed.success)
    throw new UserError(
      `The request "${method}" is malformed: ${z.prettifyError(parsed.error).replace(/\s+/g, ' ')}`,
    );
  return [method as keyof GuardApi, parsed.data as never];
}
