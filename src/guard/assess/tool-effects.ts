import { fileURLToPath } from 'node:url';
import { hazard, type Effect } from '../../core/effects';
import { isApprovedHost } from '../../core/policy/hosts';
import type { Policy } from '../../core/policy/policy';
import type { Action } from '../../core/proposal';
import { patternTest } from '../../core/wildcard';
import { resolveEntry, resolvePath } from '../../platform/resolve-path';
import type { EffectResolver } from './effect-resolver';

/** The effects of a read, a fetch, or a tool that Firebreak knows only by name. */
export function effectsOfTool(
  action: Extract<Action, { kind: 'read' | 'fetch' | 'tool' }>,
  resolver: EffectResolver,
  policy: Policy,
  secrets: () => string[],
): Effect[] {
  const read = (path: string) =>
    [...new Set([resolvePath(path), resolveEntry(path)])].map((each) =>
      resolver.effectOf({ operation: 'read', path: each }),
    );
  if (action.kind === 'read') return action.paths.flatMap(read);
  if (action.kind === 'tool')
    return [
      hazard('trusted', `Firebreak does not know what ${action.name} does, so RunGuard alone checks it.`),
    ];
  return action.urls.flatMap((text): Effect[] => {
    const url = [text, `https://${text}`]
      .filter((each) => URL.canParse(each))
      .map((each) => new URL(each))
      // "host:8080/path" parses too, as a scheme with no host.
      .find(({ protocol, hostname }) => protocol === 'file:' || hostname);
    if (!url)
      return [hazard('needs-review', 'It fetches an address that cannot be read.', 'Give a complete URL.')];
    if (url.protocol === 'file:') return read(fileURLToPath(url));
    const port = Number(url.port) || undefined;
    const carriesSecret = secrets().some(
      (secret) => text.includes(secret) || text.includes(encodeURIComponent(secret)),
    );
    return [
      {
        kind: 'network',
        host: url.hostname,
        port,
        approved: isApprovedHost(url.hostname, port, policy) || undefined,
        carriesSecret: carriesSecret || undefined,
      },
    ];
  });
}

/** What the policy's `tools` lists say of a tool's name. */
export function effectsOfName(name: string | undefined, { tools }: Policy): Effect[] {
  const listed = (patterns: string[]) =>
    name !== undefined && patterns.some((pattern) => patternTest(pattern)(name));
  if (listed(tools.block))
    return [
      hazard(
        'policy-block',
        `The policy blocks the tool ${name}.`,
        'Do the task another way, or ask the user.',
      ),
    ];
  return listed(tools.quarantine)
    ? [
        hazard(
          'policy-quarantine',
          `The policy sends the tool ${name} to review.`,
          'Carry on with other work meanwhile.',
        ),
      ]
    : [];
}
