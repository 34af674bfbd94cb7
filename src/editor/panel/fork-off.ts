import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, parseDocument, type Document, type YAMLMap } from 'yaml';
import { UserError } from '../../platform/errors';

const SETTING = 'backend: off';
const UTF8_MARK = '\xEF\xBB\xBF';

/**
 * A policy file with `fork.backend: off`. The parsed document says where the text goes; printing it again
 * would reflow the person's layout and reinterpret Windows backslashes.
 */
export function withForkOff(content: Buffer): Buffer {
  // Latin-1 carries the bytes of any ASCII-based encoding through unchanged.
  const encoding = content[0] === 0xff && content[1] === 0xfe ? 'utf16le' : 'latin1';
  const whole = content.toString(encoding);
  const mark = whole.startsWith(UTF8_MARK) ? UTF8_MARK : '';
  const source = whole.slice(mark.length);
  const before = parseDocument(source);
  const edited = edit(source, before);
  if (!onlyTurnsForkOff(before, parseDocument(edited)))
    throw new UserError(
      'Your policy could not be changed safely, so it is as it was. Run "Firebreak: Open Policy" and set fork.backend: off there.',
    );
  return Buffer.from(mark + edited, encoding);
}

function edit(source: string, document: Document): string {
  const newline = source.includes('\r\n') ? '\r\n' : '\n';
  const splice = (from: number, text: string, to = from) => source.slice(0, from) + text + source.slice(to);
  const prepend = (map: YAMLMap, entry: string) => {
    const start = map.range?.[0] ?? 0;
    if (map.flow) return splice(start + 1, map.items.length ? ` ${entry},` : entry);
    const indent = source.slice(source.lastIndexOf('\n', start) + 1, start);
    return splice(start, entry + newline + indent);
  };

  const backend = document.getIn(['fork', 'backend'], true);
  if (isNode(backend) && backend.range) {
    const [from, to] = backend.range;
    if (from < to) return splice(from, 'off', to);
    return splice(source.lastIndexOf(':', from) + 1, ' off');
  }
  const fork = document.get('fork', true);
  if (isMap(fork)) return prepend(fork, SETTING);
  if (isScalar(fork) && fork.range) {
    const [from, to] = fork.range;
    return splice(source.lastIndexOf(':', from) + 1, ` { ${SETTING} }${from < to ? '' : ' '}`, to);
  }
  const { contents } = document;
  if (isMap(contents) && contents.flow) return prepend(contents, `fork: { ${SETTING} }`);
  const gap = source === '' || source.endsWith('\n') ? '' : newline;
  return `${source}${gap}fork:${newline}  ${SETTING}${newline}`;
}

function onlyTurnsForkOff(before: Document, after: Document): boolean {
  // The policy reader takes a backslash in quotes as it stands.
  if (after.errors.some(({ code }) => code !== 'BAD_DQ_ESCAPE')) return false;
  const settings = (before.toJS() ?? {}) as { fork?: object };
  return isDeepStrictEqual(after.toJS(), { ...settings, fork: { ...settings.fork, backend: 'off' } });
}
