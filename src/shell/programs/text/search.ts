import type { Call, ProgramTable } from '../../call';
import type { Options } from '../../options';
import type { Syntax } from './patterns';
import { applyOptions, contentOf, type Usage } from './reader';
import { matchesGlob, reportSearch } from './search-scope';

const GREP: Usage = {
  options: `E|extended-regexp F|fixed-strings G|basic-regexp P|perl-regexp e|regexp= f|file= i|y|ignore-case
    no-ignore-case w|word-regexp x|line-regexp z|null-data s|no-messages v|invert-match V m|max-count=
    b|byte-offset n|line-number line-buffered H|with-filename h|no-filename label= o|only-matching q|quiet|silent
    binary-files= a|text I d|directories= D|devices= r|recursive R|dereference-recursive include= exclude=
    exclude-from= exclude-dir= L|files-without-match l|files-with-matches c|count T|initial-tab Z|null
    B|before-context= A|after-context= C|context= group-separator= no-group-separator color|colour=? U|binary
    0 1 2 3 4 5 6 7 8 9`,
  reads: 'f exclude-from',
};

const RIPGREP: Usage = {
  options: `e|regexp= f|file= pre= pre-glob= no-pre z|search-zip s|case-sensitive crlf E|encoding= engine=
    F|fixed-strings i|ignore-case v|invert-match x|line-regexp m|max-count= mmap no-mmap U|multiline
    multiline-dotall no-unicode null-data P|pcre2 S|smart-case a|text j|threads= w|word-regexp binary L|follow
    g|glob= glob-case-insensitive .|hidden no-hidden iglob= ignore-file= d|max-depth|maxdepth= max-filesize=
    no-ignore no-ignore-dot no-ignore-exclude no-ignore-files no-ignore-global no-ignore-parent no-ignore-vcs
    no-require-git one-file-system t|type= T|type-not= type-add= type-clear= u|unrestricted A|after-context=
    B|before-context= block-buffered b|byte-offset color= colors= column no-column C|context= context-separator=
    no-context-separator field-context-separator= field-match-separator= heading no-heading h hostname-bin=
    hyperlink-format= include-zero line-buffered n|line-number N|no-line-number M|max-columns=
    max-columns-preview 0|null o|only-matching path-separator= passthru|passthrough p|pretty q|quiet r|replace=
    sort= sortr= sort-files trim vimgrep H|with-filename I|no-filename c|count count-matches l|files-with-matches
    files-without-match json debug no-messages stats files no-config type-list pcre2-version V`,
  exact: true,
  reads: 'f ignore-file',
  opaque: 'pre hostname-bin',
};

/** Types whose files, by these endings, are all that ripgrep counts as the type. */
const SOURCE_TYPES: Record<string, RegExp> = {
  py: /\.pyi?$/,
  python: /\.pyi?$/,
  js: /\.([cm]?js|jsx|vue)$/,
  ts: /\.([cm]?ts|tsx)$/,
  typescript: /\.([cm]?ts|tsx)$/,
  rust: /\.rs$/,
  go: /\.go$/,
  java: /\.(java|jspx?|properties)$/,
  c: /\.([chH](\.in)?|cats)$/,
  cpp: /\.([ChH]|cc|hh|[ch]pp|[ch]xx|inl)(\.in)?$/,
  css: /\.s?css$/,
  html: /\.(html?|ejs)$/,
  md: /\.(markdown|md|mdown|mdwn|mdx|mkdn?)$/,
  rst: /\.rst$/,
};

/** Without -e or -f, the first operand is the pattern. */
function patternsAndPaths(call: Call, options: Options) {
  const paths = [...options.operands];
  const fromFiles = options.values('f').map((file) => contentOf(call, file)?.replace(/\n$/, ''));
  const patterns = options.has('e', 'f') ? [...options.values('e'), ...fromFiles] : paths.splice(0, 1);
  return { patterns, paths };
}

function grepFilter(options: Options): ((names: string[]) => boolean) | undefined {
  if (!options.has('include', 'exclude', 'exclude-dir')) return undefined;
  const [includes, excludes] = [options.values('include'), options.values('exclude')];
  const folders = options.values('exclude-dir').map((glob) => glob.replace(/\/$/, ''));
  // A file that no glob matches is left out only when the first of these options is --include.
  const startsWithInclude =
    includes.length > 0 &&
    !options.has('exclude-from') &&
    (excludes.length === 0 || (excludes.length === 1 && options.last('include', 'exclude') === 'exclude'));
  const anyMatch = (name: string, globs: string[]) => globs.some((glob) => matchesGlob(name, glob));
  return (names) => {
    const name = names.at(-1) ?? '';
    if (names.slice(0, -1).some((folder) => anyMatch(folder, folders))) return false;
    // BSD grep also matches a glob against the whole path.
    if (anyMatch(name, includes) || includes.some((glob) => glob.includes('/'))) return true;
    return !startsWithInclude && !anyMatch(name, excludes);
  };
}

function grep(call: Call): void {
  const options = applyOptions(call, GREP);
  const { patterns, paths } = patternsAndPaths(call, options);
  if (patterns.length === 0) return;
  const syntaxes: Record<string, Syntax> = {
    E: 'extended',
    F: 'fixed',
    P: 'perl',
    egrep: 'extended',
    fgrep: 'fixed',
  };
  const recursive =
    call.name === 'rgrep' ||
    options.has('r', 'R') ||
    options.values('d').some((action) => action.startsWith('rec'));
  reportSearch(call, {
    query: {
      patterns,
      syntax: syntaxes[options.last('E', 'F', 'G', 'P') ?? call.name] ?? 'basic',
      foldsCase: options.has('i'),
      whole: options.has('x') ? 'line' : options.has('w') ? 'word' : undefined,
      multiline: options.has('z'),
    },
    paths: paths.length === 0 && recursive ? ['.'] : paths,
    recursive,
    prints: options.has('l', 'L', 'c', 'q') ? 'names' : options.has('v') ? 'anything' : 'matches',
    opens: grepFilter(options),
  });
}

function ripgrepFilter(options: Options): ((names: string[]) => boolean) | undefined {
  if (!options.has('g', 'iglob', 't')) return undefined;
  const globs = options.values('g', 'iglob');
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  const unwanted = globs
    .filter((glob) => glob.startsWith('!'))
    .map((glob) => glob.slice(1).replace(/^\*\*\//, ''));
  const types = options.has('type-add') ? [] : options.values('t');
  const lastPart = (glob: string) => glob.slice(glob.lastIndexOf('/') + 1);
  return (names) => {
    const name = names.at(-1) ?? '';
    // A glob outranks every other filter. Only its last part is compared, which errs towards opening.
    const isWanted = (glob: string) =>
      /\{[^}]*\//.test(glob) || matchesGlob(name, lastPart(glob), { braces: true, nocase: true });
    const isUnwanted = (glob: string) => names.some((each) => matchesGlob(each, glob, { braces: true }));
    if (wanted.length > 0)
      return wanted.some(isWanted) && !(globs.at(-1)?.startsWith('!') && isUnwanted(unwanted.at(-1) ?? ''));
    if (unwanted.some(isUnwanted)) return false;
    return (
      types.length === 0 ||
      types.some((type) => !Object.hasOwn(SOURCE_TYPES, type) || SOURCE_TYPES[type]?.test(name))
    );
  };
}

/** ripgrep passes over hidden and ignored files, unless an option or an ignore file brings them back. */
function ripgrepSkips(call: Call, options: Options, names: string[], folder: string): boolean {
  const words = call.args.filter((arg) => /^-(-unrestricted$|[^-]*u)/.test(arg));
  const level = options.has('u') ? words.join('').replaceAll('unrestricted', 'u').split('u').length - 1 : 0;
  const bringsBack = options.values('g', 'iglob').some((glob) => !glob.startsWith('!'));
  if (bringsBack || level > 1 || options.has('ignore-file')) return false;
  const places = ['.', ...names.map((_, index) => [folder, ...names.slice(0, index)].join('/'))];
  if (places.some((place) => call.kindOf(`${place}/.ignore`) ?? call.kindOf(`${place}/.rgignore`)))
    return false;
  const ruleFor = (path: string) =>
    /^[^\t]*?:\d+:(.)/.exec(call.in(folder).git(['check-ignore', '--no-index', '-v', '--', path]) ?? '')?.[1];
  const rule = ruleFor(names.join('/'));
  if (rule === '!') return false;
  if (!options.has('hidden', 't') && names.some((name) => name.startsWith('.'))) return true;
  const obeysGit = level === 0 && !call.args.some((arg) => arg.startsWith('--no-ignore'));
  // A folder that is named is searched even if it is ignored.
  return obeysGit && rule !== undefined && ruleFor('.') === undefined;
}

function ripgrep(call: Call): void {
  const options = applyOptions(call, RIPGREP);
  if (call.variable('RIPGREP_CONFIG_PATH') && !options.has('no-config'))
    call.opaque('rg takes more options from its settings file');
  const { patterns, paths } = patternsAndPaths(call, options);
  const mode = options.last('files', 'l', 'c', 'count-matches', 'files-without-match', 'json');
  if (mode === 'files' || patterns.length === 0) return;
  const printsNames = mode !== 'json' && (mode !== undefined || options.has('q'));
  reportSearch(call, {
    query: {
      patterns,
      syntax: options.has('F') ? 'fixed' : 'perl',
      foldsCase: options.has('i', 'S'),
      whole: options.last('x', 'w') === 'x' ? 'line' : options.has('w') ? 'word' : undefined,
      multiline: options.has('U', 'null-data'),
    },
    paths: searchedPaths(call, paths),
    recursive: true,
    prints: printsNames ? 'names' : options.has('v', 'passthru', 'E') ? 'anything' : 'matches',
    opens: ripgrepFilter(options),
    skips: (names, folder) => ripgrepSkips(call, options, names, folder),
  });
}

/** With no path, these programs search what is piped in, or else the current folder. */
const searchedPaths = (call: Call, paths: string[]) =>
  paths.length > 0 || call.input.text !== undefined ? paths : ['.'];

/** ag and ack. Their filters are not modelled, so every secret counts as opened. */
function perlSearcher(call: Call): void {
  const options = applyOptions(call, {
    options: `i|ignore-case s S|smart-case case-sensitive w|word-regexp Q|literal v|invert-match l|files-with-matches
      L|files-without-matches c|count o|only-matching r|R|recurse n H h a t u U hidden column nocolor color nogroup
      group noheading heading numbers vimgrep silent m|max-count= ignore= ignore-dir= depth= G|file-search-regex=
      A|after=? B|before=? C|context=? python js ts cc cpp java go rust ruby php html css markdown pager=`,
    exact: true,
    opaque: 'pager',
  });
  // The number after -A, -B or -C is optional, so it may be either a count or the pattern.
  const counts = options.has('A', 'B', 'C')
    ? options.operands.filter((operand) => /^\d+$/.test(operand))
    : [];
  const [pattern, ...paths] = options.operands.filter((operand) => !counts.includes(operand));
  if (counts.length > 0 && (pattern === undefined || call.kindOf(pattern)))
    call.opaque(`${call.name}'s pattern is unclear`);
  if (pattern === undefined) return;
  reportSearch(call, {
    query: {
      patterns: [pattern],
      syntax: options.has('Q') ? 'fixed' : 'perl',
      foldsCase: true,
      multiline: call.name === 'ag' && /\\[nsWD]|\[\^/.test(pattern),
    },
    paths: searchedPaths(call, paths),
    recursive: true,
    prints: options.has('l', 'L', 'c') ? 'names' : options.has('v') ? 'anything' : 'matches',
  });
}

export const SEARCHERS: ProgramTable = {
  'grep egrep fgrep rgrep ggrep zgrep zegrep zfgrep bzgrep xzgrep': grep,
  rg: ripgrep,
  'ag ack': perlSearcher,
};
