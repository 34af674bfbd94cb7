import { dirname, join } from 'node:path';
import type { Call, ProgramTable } from '../../call';
import { both, harmless, measured, reviewed, signsIn } from '../remote/actions';
import { hasScheme } from '../remote/addresses';
import { byVerb, valuesOf, type Action } from '../remote/verbs';
import {
  atProject,
  changesMachine,
  contactRegistry,
  contactSource,
  publishes,
  runsIfPresent,
  urlsSetIn,
  type Registry,
} from './registries';

export const INDEX: Registry = {
  name: 'the Python package index',
  variables:
    'PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL',
  settings: '.config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .config/pypoetry/config.toml',
};
export const CHANNELS: Registry = {
  name: 'the conda channels',
  variables: 'CONDA_CHANNELS',
  settings: '.condarc .mambarc',
};

const INSTALL_OPTIONS = `r|requirement|requirements|c|constraint= e|editable= i|index-url|extra-index-url|index|default-index|proxy=
  f|find-links= t|target|prefix|root|src|d|dest|w|wheel-dir|cache-dir= log|log-file|report= python= python-version=
  platform= no-binary= only-binary= trusted-host= timeout= retries= upgrade-strategy= C|config-settings= format=
  progress-bar= root-user-action= extra= group= user U|upgrade q|quiet v|verbose y|yes o|outdated|uptodate no-deps`;

/** Installing a project from this machine runs its build script. */
function builds(call: Call, specifier: string): void {
  const path = specifier.replace(/^.*file:(\/\/)?/, '').replace(/\[[^\]]*\]$/, '');
  if (!/^\.|\/|\.(whl|zip|gz)$/.test(path)) return;
  runsIfPresent(call, path, join(path, 'setup.py'), join(path, 'hatch_build.py'));
  const project = join(path, 'pyproject.toml');
  if (/^\s*(backend-path|build|script)\s*=|\bhooks\b/m.test(call.textOf(project) ?? ''))
    call.runsScript(project);
}

function traceSpecifier(call: Call, specifier: string): void {
  if (!contactSource(call, specifier)) builds(call, specifier);
}

/** Follows a requirements file, and gives the indexes that it names. */
function traceRequirements(call: Call, path: string, seen: Set<string | undefined>): string[] {
  if (contactSource(call, path) || seen.has(call.resolve(path))) return [];
  seen.add(call.resolve(path));
  call.read(path);
  const text = call.textOf(path);
  if (text === undefined && call.kindOf(path)) call.opaque(`what ${path} asks for is not known`);
  return (text ?? '').split('\n').flatMap((raw) => {
    const line = raw.replace(/(^|\s)#.*/, '').trim();
    const nested = /^(?:-[rc]|--requirement|--constraint)[\s=]*(\S+)/.exec(line)?.[1];
    if (nested)
      return traceRequirements(
        call,
        hasScheme(nested) || nested.startsWith('/') ? nested : join(dirname(path), nested),
        seen,
      );
    if (/^(-[if]|--(extra-index|index|find))/.test(line)) return urlsSetIn(line, /./);
    traceSpecifier(call, line.replace(/^(-e|--editable)[\s=]*/, ''));
    return [];
  });
}

const fetches: Action = (call, { options, operands }) => {
  const seen = new Set<string | undefined>();
  for (const specifier of [...operands, ...options.values('editable')]) traceSpecifier(call, specifier);
  contactRegistry(call, INDEX, [
    ...options.values('index-url').map((value) => value.replace(/^[\w-]+=/, '')),
    ...options.values('find-links').filter(hasScheme),
    // pip accepts abbreviations of its options.
    ...options.unknown.flatMap((arg) => urlsSetIn(arg, /./)),
    ...options.values('requirement').flatMap((path) => traceRequirements(call, path, seen)),
  ]);
  for (const folder of options.values('target')) call.write(`${folder}/site-packages`);
  if (options.has('user')) call.write(`${call.home}/.local/lib/site-packages`);
};

const uninstalls: Action = (call, { options }) =>
  options.values('requirement').forEach((path) => call.read(path));

const pip = byVerb({
  options: INSTALL_OPTIONS,
  writes: 'log',
  unsafe: 'python ta tar targ targe pref prefi ro roo us requirem edit',
  rules: {
    'install, list --outdated, index|search': fetches,
    'download|wheel': both(fetches, measured),
    uninstall: uninstalls,
    'list|show|freeze|check|inspect|debug|hash|help|completion, config list|get|debug, cache dir|info|list':
      harmless,
    'config set|unset|edit': (call) => call.write(`${call.home}/.config/pip/pip.conf`),
  },
  otherwise: measured,
});

const launches =
  (options: string): Action =>
  (call, { title, after }) => {
    call.opaque(`${title} runs a program in its own environment`);
    const [command, ...rest] = call.options(
      { options, stopsAtOperand: true, lenient: true, exact: true },
      after,
    ).operands;
    if (command?.endsWith('.py')) call.run(['python', command, ...rest]);
    else if (command) call.run([command.replace(/(@|==).*/, ''), ...rest]);
  };

const uvRuns = launches(
  'w|with= with-requirements= from= spec= p|python= project= directory= package= extra= group= env-file= index=',
);

const syncs =
  (manifest: string, lockFile: string): Action =>
  (call, line) => {
    const project = atProject(call, manifest);
    const sources = /^\s*(url|(extra-)?index-url)\s*=|\b(git|url)\s*=|@\s*(git\+|https?:)/;
    const tables = (project.textOf(manifest) ?? '')
      .split(/^(?=\[)/m)
      .filter((table) => !/^\[[\w.]*urls\]/.test(table));
    builds(project, '.');
    fetches(call, line);
    contactRegistry(
      call,
      INDEX,
      [...tables, project.textOf('uv.toml')].flatMap((text) => urlsSetIn(text, sources)),
    );
    if (line.operands.length > 0) project.write(manifest);
    project.write(lockFile);
  };

const uv = byVerb({
  options: `${INSTALL_OPTIONS} p= directory|project= package= config-file= dev frozen locked system`,
  folder: 'directory',
  unsafe: 'config-file script',
  forwards: 'run, tool run',
  rules: {
    'run, tool run': uvRuns,
    'publish +dry-run': measured,
    publish: publishes,
    'add|remove|sync|lock': syncs('pyproject.toml', 'uv.lock'),
    'pip install': fetches,
    'pip sync': both(fetches, (call, { operands }) =>
      contactRegistry(
        call,
        INDEX,
        operands.flatMap((path) => traceRequirements(call, path, new Set())),
      ),
    ),
    'pip uninstall': uninstalls,
    'help, version $, self version, pip list|show|freeze|check|tree, python|tool list|find|dir, cache dir':
      harmless,
    'tool|python install|uninstall|upgrade|update-shell, self update': changesMachine,
  },
  otherwise: measured,
});

const projectManager = (manifest: string, lockFile: string) =>
  byVerb({
    options:
      'C|directory|project= G|group= E|extras= with= without= only= source= r|requirement= i|index-url=',
    folder: 'directory',
    forwards: 'run',
    rules: {
      run: launches(''),
      'publish +dry-run': measured,
      publish: publishes,
      'install|add|remove|uninstall|update|lock|sync': syncs(manifest, lockFile),
      'show|list|graph|about|help, version $, env info|list, config --list': harmless,
      'self add|remove|update': changesMachine,
    },
    otherwise: measured,
  });

const condaFetches: Action = (call, { options, operands }) => {
  const files = options.values('file');
  for (const path of files) call.read(path);
  for (const specifier of operands) traceSpecifier(call, specifier);
  for (const folder of valuesOf(options, 'prefix')) call.write(`${folder}/conda-meta`);
  const listed = files.flatMap((path) => urlsSetIn(call.textOf(path), /./));
  contactRegistry(call, CHANNELS, [...options.values('channel').filter(hasScheme), ...listed]);
};

const conda = byVerb({
  options: 'n|name= p|prefix|r|root-prefix= c|channel= f|file= y|yes q|quiet',
  forwards: 'run',
  rules: {
    run: launches('n|name= p|prefix= cwd='),
    'env remove, remove|uninstall --all': reviewed('would delete a whole environment'),
    'install|create|update|upgrade|remove|uninstall|search, env create|update': condaFetches,
    'init, config --add|--append|--prepend|--set|--remove|--remove-key|--stdin': signsIn,
    'env export --file': measured,
    'list|info|help, env list|export, config --show|--show-sources|--get': harmless,
  },
  otherwise: measured,
});

export const PYTHON_PACKAGES: ProgramTable = {
  'pip pip2 pip3 pip2.* pip3.*': pip,
  uv,
  uvx: byVerb({
    rules: { '*': (call, line) => uvRuns(call, { ...line, after: [...call.args] }) },
    forwards: '*',
    otherwise: measured,
  }),
  pipx: byVerb({
    forwards: 'run',
    rules: {
      run: uvRuns,
      'list|environment': harmless,
      'install*|uninstall*|upgrade*|reinstall*|inject|uninject|ensurepath': changesMachine,
    },
    otherwise: measured,
  }),
  poetry: projectManager('pyproject.toml', 'poetry.lock'),
  pdm: projectManager('pyproject.toml', 'pdm.lock'),
  pipenv: projectManager('Pipfile', 'Pipfile.lock'),
  'conda mamba micromamba': conda,
  'twine hatch flit maturin': byVerb({
    rules: { 'upload|register|publish': publishes },
    otherwise: measured,
  }),
};
