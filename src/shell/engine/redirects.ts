import { isUnknown, UNKNOWN } from '../call';
import type { Redirect } from '../syntax/ast';
import { Expander } from './expand';
import { isStream } from './files';
import { locate, Stdin, type Line, type Result } from './line';
import type { ShellState } from './state';

const SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]+)\/(\w+)$/;

/** Reads `body` with its redirections in place. */
export function withRedirects(
  line: Line,
  state: ShellState,
  stdin: Stdin,
  redirects: readonly Redirect[],
  body: (stdin: Stdin) => Result,
): Result {
  const { files, findings, tree } = line;
  const expander = new Expander(line, state, stdin);
  let input = stdin;
  let output: { path: string; append: boolean; old?: string } | 'elsewhere' | undefined;
  let mixesErrors = false;
  const readsBefore = findings.reads.length;
  const opened: string[] = [];
  const truncated: string[] = [];

  for (const redirect of redirects) {
    const reads = redirect.type === 'text' || redirect.operator.startsWith('<');
    const descriptor = redirect.descriptor ?? (reads ? '0' : '1');
    if (redirect.type === 'text') {
      const text = expander.text([{ type: 'text', text: '', quoted: true }, ...redirect.content]);
      if (descriptor === '0') input = new Stdin({ from: 'local', text });
      continue;
    }
    const { operator } = redirect;
    const contacts = findings.contactCount;
    for (const target of expander.fields(redirect.target)) {
      const socket = SOCKET.exec(target);
      const duplicates = operator.endsWith('&') && /^(\d+-?|-)$/.test(target);
      const path = socket || duplicates ? undefined : locate(line, state.cwd, target, true);
      if (socket)
        findings.contact({
          kind: 'network',
          host: socket[1]?.replaceAll(UNKNOWN, '?') ?? '',
          port: Number(socket[2]) || undefined,
          sends: true,
        });
      if (reads) {
        if (path) files.read(path);
        const from = findings.contactCount > contacts ? 'network' : 'local';
        if (descriptor === '0')
          input = new Stdin({
            from,
            get text() {
              return path === '/dev/null' ? '' : path && tree.textAt(path);
            },
          });
        continue;
      }
      const append = operator.endsWith('>>');
      mixesErrors ||= operator.startsWith('&') || (descriptor !== '1' && duplicates);
      if (descriptor === '1')
        output =
          path && !isStream(path)
            ? { path, append, old: append && tree.kindAt(path) ? tree.textAt(path) : '' }
            : 'elsewhere';
      if (path) files.write(path, { append, opens: true });
      if (path) opened.push(path);
      if (path && !append) truncated.push(path);
    }
  }
  if (expander.unresolved) findings.opaque('a redirection depends on something that is not known yet');

  const result = body(input);
  // The shell empties the file before the command reads it.
  for (const path of truncated)
    if (findings.reads.includes(path, readsBefore)) files.write(path, { discards: true });
  const known = result.output !== undefined && !isUnknown(result.output) && !mixesErrors;
  if (
    typeof output === 'object' &&
    known &&
    output.old !== undefined &&
    !findings.reads.includes(output.path, readsBefore)
  ) {
    if (!output.append || output.old + result.output)
      files.write(output.path, { text: output.old + result.output });
    opened.splice(opened.indexOf(output.path), 1);
  }
  for (const path of opened) files.writesUnknown(path);
  return {
    output: output === undefined && !mixesErrors ? result.output : undefined,
    succeeds: result.succeeds,
  };
}
