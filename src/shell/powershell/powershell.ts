import { NATIVE } from './native';
import { isExact, isLocal } from './paths';
import { byName, type Output, type Recogniser, type Stage, type Word } from './stage';

interface Bound {
  positional: string[];
  /** The values given to any of these parameters. */
  values(...names: string[]): string[];
}

/** `parameters` are whole lower-case names; a final `=` takes a value. Any other parameter is refused. */
function cmdlet(
  parameters: string,
  recognise: (bound: Bound, input: Output | undefined) => Stage | undefined,
): Recogniser {
  const known = new Set(parameters.split(' '));
  const isParameter = ({ text, quoted }: Word) => !quoted && text.startsWith('-');
  return (args, input) => {
    const positional: string[] = [];
    const named: [string, string][] = [];
    const rest = args.toReversed();
    for (let word = rest.pop(); word; word = rest.pop()) {
      const name = word.text.slice(1).toLowerCase();
      if (!isParameter(word)) positional.push(word.text);
      else if (!/^[a-z]+$/.test(name)) return undefined;
      else if (!known.has(name)) {
        const value = rest.pop();
        if (!known.has(`${name}=`) || !value || isParameter(value)) return undefined;
        named.push([name, value.text]);
      }
    }
    const values = (...names: string[]) =>
      named.flatMap(([name, value]) => (names.includes(name) ? value : []));
    return recognise({ positional, values }, input);
  };
}

const pathsOf = (bound: Bound, positional = bound.positional): string[] => [
  ...positional,
  ...bound.values('path', 'literalpath'),
];

/** Looks at names and sizes only, so wildcards and recursion are harmless. */
const listing = (parameters: string) =>
  cmdlet(`path= literalpath= filter= include= exclude= erroraction= ${parameters}`, (bound, input) =>
    !input && pathsOf(bound).every((list) => list.split(',').every(isLocal))
      ? { output: 'items' }
      : undefined,
  );

/** A fixed list, since outside Windows `sort` is the native program and would take a name for a file. */
const PROPERTIES =
  /^(|name|fullname|basename|extension|length|mode|directory|directoryname|(lastwrite|creation)time|path|filename|line|linenumber|count|lines|words|characters|sum)$/i;

/** Reorders, trims or lays out what is piped in. */
const shaping = (parameters: string) =>
  cmdlet(`property= ${parameters}`, (bound, input) => {
    const properties = [...bound.positional, ...bound.values('property', 'expandproperty')];
    const known = properties.flatMap((list) => list.split(',')).every((name) => PROPERTIES.test(name));
    return input && known ? { output: input } : undefined;
  });

export const POWERSHELL = byName({
  ...NATIVE,
  'get-childitem gci ls dir': listing('recurse force name file directory hidden depth='),
  'get-item gi': listing('force'),
  'test-path': listing('pathtype='),
  'get-location gl pwd': cmdlet('', ({ positional }, input) =>
    !input && positional.length === 0 ? { output: 'items' } : undefined,
  ),
  'set-location sl cd chdir': cmdlet('path= literalpath=', (bound, input) => {
    const [folder = '', ...more] = pathsOf(bound);
    const plain = !input && more.length === 0 && isExact(folder) && folder !== '-';
    return plain ? { output: 'items', enters: folder } : undefined;
  }),
  'write-output echo write-host': cmdlet('', (_, input) => (input ? undefined : { output: 'text' })),
  'get-content gc cat type': cmdlet(
    'path= literalpath= raw totalcount= head= first= tail= last= encoding= erroraction=',
    (bound, input) => {
      const reads = pathsOf(bound);
      return !input && reads.length > 0 && reads.every(isExact) ? { output: 'text', reads } : undefined;
    },
  ),
  'select-string sls': cmdlet(
    'path= literalpath= pattern= simplematch casesensitive notmatch allmatches list quiet context= encoding= erroraction=',
    (bound, input) => {
      // `a, b` is one list in two words, which would shift the positions.
      if (bound.positional.some((word) => /^,|,$/.test(word))) return undefined;
      const reads = pathsOf(bound, bound.positional.slice(bound.values('pattern').length > 0 ? 0 : 1));
      // It opens each file that is piped to it.
      const known = input ? input === 'text' : reads.length > 0;
      return known && reads.every(isExact) ? { output: 'text', reads } : undefined;
    },
  ),
  'select-object select': shaping('first= last= skip= unique expandproperty='),
  'sort-object sort': shaping('descending unique'),
  'measure-object measure': shaping('line word character sum average minimum maximum'),
  'format-table ft format-list fl format-wide fw': shaping('autosize wrap hidetableheaders'),
  'out-string': shaping('stream width='),
});
