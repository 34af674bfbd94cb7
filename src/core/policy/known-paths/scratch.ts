import { fromEveryAgent } from '../../agents/catalogue';
import { below } from '../../agents/catalogue/shared';
import { atAnyDepth, atTheTop } from './pattern';
import { AGENT_HOME_FOLDERS, SENSITIVE } from './sensitive';

/** Names that only tools use. */
export const TOOL_FOLDERS = new Set([
  'node_modules',
  'bower_components',
  '.pnpm-store',
  '.next',
  '.nuxt',
  '.svelte-kit',
  '.turbo',
  '.vite',
  '.parcel-cache',
  '.angular',
  '.astro',
  '.nyc_output',
  '.cache',
  '.eslintcache',
  '.vscode-test',
  '.gradle',
  '.dart_tool',
  '.terraform',
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.hypothesis',
  '.tox',
  '.nox',
  '.venv',
  '.eggs',
  '.coverage',
  'htmlcov',
  '.DS_Store',
  // Qwen's mark in a worktree of its own.
  '.qwen-session',
]);
const TOOL_ENDINGS = ['*.egg-info', '*.pyc', '*.tsbuildinfo'];
export const TOOL_FOLDER_ENDING = atTheTop(...TOOL_ENDINGS);

/** Names that source folders have too: they count only beside a project file, in a repository. */
export const OUTPUT_FOLDERS = new Set([
  'dist',
  'build',
  '_build',
  'out',
  'target',
  'obj',
  'coverage',
  'venv',
  'Pods',
]);

const HUGO = ['hugo.toml', 'hugo.yaml', 'hugo.json', 'config/_default', '.hugo_build.lock'];
const JEKYLL = ['_config.yml', '_config.toml'];
const GATSBY = ['js', 'mjs', 'ts'].map((ending) => `gatsby-config.${ending}`);
const ELEVENTY = ['.eleventy.js', ...['js', 'mjs', 'cjs'].map((ending) => `eleventy.config.${ending}`)];

/** Generators' folders, which are source elsewhere. Each counts only if Git ignores it, beside one of these. */
export const GENERATOR_FOLDERS = new Map([
  // Eleventy needs no settings file.
  ['_site', [...ELEVENTY, 'package.json', ...JEKYLL, '_quarto.yml']],
  ['.jekyll-cache', JEKYLL],
  // Hexo's settings have the name of Jekyll's, so its folder of templates marks it.
  ['public', [...HUGO, ...GATSBY, 'scaffolds/post.md']],
  ['_gen', HUGO.map((name) => `../${name}`)],
  ['site', ['mkdocs.yml', 'mkdocs.yaml']],
  ['book', ['book.toml']],
  ['_book', ['_quarto.yml']],
  ['.quarto', ['_quarto.yml']],
  ['output', ['pelicanconf.py']],
  ['storybook-static', ['.storybook']],
  ['.docusaurus', ['package.json']],
  ['.output', ['nuxt.config.js', 'nuxt.config.mjs', 'nuxt.config.ts']],
]);

/** Few paths hold any of the names above, and one look rules out the rest. */
export const MAY_BE_GENERATED = atAnyDepth(
  ...TOOL_FOLDERS,
  ...TOOL_ENDINGS,
  ...OUTPUT_FOLDERS,
  ...GENERATOR_FOLDERS.keys(),
);

/** A tool puts one of these into a folder that is all its own. */
export const OUTPUT_MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'Manifest.lock'];

/** Output folders that only a tool would make, so that a new one needs no marker yet. */
export const INSTALL_FOLDERS = new Set(['venv', 'Pods']);

export const PROJECT_FILES = [
  '.git',
  'package.json',
  'pyproject.toml',
  'setup.py',
  'requirements.txt',
  'Cargo.toml',
  'go.mod',
  'pom.xml',
  'build.gradle',
  'build.gradle.kts',
  'CMakeLists.txt',
  'Makefile',
  'Podfile',
  'mix.exs',
  'pubspec.yaml',
];

export const HOME_SCRATCH_FOLDERS = [
  '.cache',
  'Library/Caches',
  '.npm',
  '.node-gyp',
  '.pnpm-store',
  '.local/share/pnpm/store',
  '.yarn/berry/cache',
  '.bun/install/cache',
  '.cargo/registry',
  '.cargo/git',
  '.cargo/.package-cache*',
  '.cargo/.global-cache*',
  '.m2/repository',
  '.gradle/caches',
  '.gradle/daemon',
  'go/pkg',
  '.config/go/telemetry',
  '.nuget/packages',
  '.ccache',
  ...below('Library', ['pnpm/store', 'Developer/Xcode/DerivedData', 'Application Support/go/telemetry']),
  'AppData/Roaming/go/telemetry',
  ...below('AppData/Local', [
    'npm-cache',
    'pnpm/store',
    'pnpm-cache',
    'pnpm-state',
    'Yarn/Cache',
    'Yarn/Berry/cache',
    'node-gyp',
    'node/corepack',
    'ms-playwright',
    'Cypress/Cache',
    'electron/Cache',
    'deno',
    'pip/cache',
    'uv/cache',
    'pypoetry/Cache',
    'go-build',
    'NuGet/v3-cache',
    'NuGet/plugins-cache',
    'Composer/files',
    'Composer/repo',
  ]),
  ...fromEveryAgent(({ scratch }) => scratch),
  '.local/state/pnpm',
  '.local/share/pnpm/.tools',
  '.config/configstore',
  '.cargo/.crates.toml.lock',
  '.gradle/wrapper',
  '.gradle/native',
  '.gradle/notifications',
  '.gradle/workers',
  '.gradle/.tmp',
  '.m2/wrapper',
  '.ivy2/cache',
  '.sbt/boot',
  '.bundle/cache',
  '.gem/specs',
  '.local/share/gem/specs',
  '.composer/cache',
  '.hex/packages',
  '.pub-cache/hosted',
  '.local/share/NuGet',
  '.conda/pkgs',
  '.cmake/packages',
  '.nv/ComputeCache',
];
export const HOME_SCRATCH = atTheTop(...HOME_SCRATCH_FOLDERS);
export const HOME_TEMP = atTheTop('AppData/Local/Temp');

/** Other programs load what they find in these, so making one is not a tool's private matter. */
const LOADED_BY_OTHERS =
  /^\.?(config|local|autostart.*|systemd|environment\.d|applications|dbus-1|git|ssh|fish|z|zsh.*|zprofile|zlog(in|out)|oh-my-.*|bash.*|profile.*|n?vim.*|emacs.*|tmux|direnv|pip|bin|cargo|m2|gradle|ipython|jupyter|node_(modules|libraries)|code.*|vscod.*|firebreak|plasma.*|docker)$/i;

/** The hidden folder that a path below HOME lies in, if a tool could have that for its own state. */
export function toolFolderOf(path: string): string | undefined {
  const [folder, name = ''] = /^(?:\.config\/|\.local\/(?:share|state)\/|(?=\.))([^/]+)/.exec(path) ?? [];
  return folder &&
    !LOADED_BY_OTHERS.test(name) &&
    !SENSITIVE.test(`.${name.replace(/^\./, '')}`, true) &&
    !AGENT_HOME_FOLDERS.includes(folder)
    ? folder
    : undefined;
}
