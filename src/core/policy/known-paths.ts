/** Built-in knowledge of paths. Patterns match forward-slash paths relative to the folder that each names. */

const anyOf = (...patterns: string[]) => patterns.join('|');
const escaped = (...names: string[]) =>
  anyOf(...names.map((name) => name.replace(/[.]/g, '\\.').replace(/\*/g, '[^/]*')));

export interface PathPattern {
  test(path: string, foldsCase: boolean): boolean;
}

function pattern(source: string): PathPattern {
  const [exact, folded] = [new RegExp(source), new RegExp(source, 'i')];
  return { test: (path, foldsCase) => (foldsCase ? folded : exact).test(path) };
}

const atAnyDepth = (...names: string[]) => pattern(`(^|/)(${escaped(...names)})(/|$)`);
const atTheTop = (...names: string[]) => pattern(`^(${escaped(...names)})(/|$)`);

const SECRET_FILE = pattern(
  `(^|/)(${escaped(
    ...[
      '.env',
      '.env.*',
      '.env~',
      '*.env',
      '.dev.vars',
      '.netrc',
      '_netrc',
      '.pgpass',
      '.my.cnf',
      '.pypirc',
      '.htpasswd',
    ],
    ...['.git-credentials', '.vault-token', 'credentials.json', '.credentials.json', 'client_secret*.json'],
    ...['service-account*.json', 'secrets.json', 'secrets.yaml', 'secrets.yml', 'secrets.toml', 'kubeconfig'],
    ...['id_rsa', 'id_dsa', 'id_ecdsa', 'id_ed25519', '*.pem', '*.key', '*.p12', '*.pfx', '*.ppk', '*.jks'],
    ...['*.keystore', '*.kdbx', '*.tfstate', '*.tfstate.backup'],
  )})$`,
);
const TEMPLATE = /(^|[/._-])(example|sample|template|dist|defaults?|schema)(\.[^/.]+)?$/i;
const PUBLIC_CERTIFICATE =
  /(^|[/._-])(ca|cacert|certs?|certificates?|chain|fullchain|bundle|pub|public)([._-]\w+)?\.pem$|^\/(etc|usr)\/.*\/certs\//i;
/** A Go toolchain's own defaults. */
const TOOLCHAIN_FILE = /(^|\/)go\.env$/;
const SOURCE_CODE = /\.(d\.ts|[cm]?[jt]sx?|py|rb|go|rs|md)$/i;

/** Judged by the file's own name, wherever it lies. */
export const isSecretName = (path: string, foldsCase: boolean): boolean =>
  SECRET_FILE.test(path, foldsCase) &&
  !TEMPLATE.test(path) &&
  !SOURCE_CODE.test(path) &&
  !TOOLCHAIN_FILE.test(path) &&
  !(PUBLIC_CERTIFICATE.test(path) && !/key|priv/i.test(path.slice(path.lastIndexOf('/') + 1)));

export const isDotenvName = (name: string): boolean => /^\.env(\.|~?$)|\.env$|^\.dev\.vars$/.test(name);

export const HOME_SECRETS = [
  ...['.ssh', '.gnupg', '.aws', '.azure', '.kube', '.docker/config.json', '.npmrc', '.password-store'],
  ...[
    '.config/containers/auth.json',
    '.config/doctl',
    '.config/hub',
    '.config/glab-cli',
    '.config/sops',
    '.config/pypoetry/auth.toml',
    '.oci',
    '.s3cfg',
    '.boto',
    '.dockercfg',
    '.terraformrc',
    '.composer/auth.json',
    '.config/composer/auth.json',
    '.databrickscfg',
    '.config/BraveSoftware',
    'Library/Cookies',
    'Library/Application Support/Google/Chrome',
    'Library/Application Support/Firefox',
    '.config/gcloud',
    '.config/gh',
    '.config/github-copilot',
    '.config/op',
    '.config/rclone',
    '.config/git/credentials',
  ],
  ...[
    '.cargo/credentials',
    '.cargo/credentials.toml',
    '.gem/credentials',
    '.m2/settings.xml',
    '.terraform.d/credentials.tfrc.json',
  ],
  ...[
    '.codex/auth.json',
    '.gemini/oauth_creds.json',
    '.claude/.credentials.json',
    '.cache/huggingface/token',
  ],
  ...['.local/share/keyrings', 'Library/Keychains', '.mozilla', '.config/google-chrome', '.config/chromium'],
];
export const HOME_SECRET = atTheTop(...HOME_SECRETS);
/** The same places in another user's or a service's home folder. */
export const ANY_HOME_SECRET = atAnyDepth(...HOME_SECRETS.filter((name) => name !== '.npmrc'));

export const SYSTEM_SECRET = pattern(
  `^(/private)?/(${escaped('etc/shadow*', 'etc/gshadow*', 'etc/master.passwd', 'etc/krb5.keytab', 'etc/kubernetes/*.conf', 'etc/kubernetes/pki', 'etc/rancher/*/*.yaml', 'etc/wireguard', 'Library/Keychains', 'var/run/secrets', 'etc/ssl/private', 'etc/ssh/ssh_host_*_key', 'run/secrets', 'proc/*/environ')})(/|$)`,
);

export const SENSITIVE = atAnyDepth(
  ...[
    '.github/workflows',
    '.github/actions',
    '.gitlab-ci.yml',
    '.circleci',
    '.buildkite',
    '.travis.yml',
    '.drone.yml',
  ],
  ...[
    'azure-pipelines.yml',
    'bitbucket-pipelines.yml',
    'Jenkinsfile',
    '.woodpecker',
    '.gitea/workflows',
    '.forgejo/workflows',
    '.ci',
  ],
  ...['.husky', '.githooks', '.pre-commit-config.yaml', 'lefthook.yml', '.lefthook.yml', '.gitmodules'],
  ...[
    '.vscode',
    '*.code-workspace',
    '.devcontainer',
    '.devcontainer.json',
    '.envrc',
    '.npmrc',
    '.yarnrc',
    '.yarnrc.yml',
  ],
  ...[
    'AGENTS.md',
    'AGENTS.override.md',
    'CLAUDE.md',
    'CLAUDE.local.md',
    'GEMINI.md',
    '.mcp.json',
    '.cursorrules',
    '.windsurfrules',
    '.clinerules',
    '.roomodes',
  ],
  ...[
    '.claude',
    '.codex',
    '.gemini',
    '.cursor',
    '.windsurf',
    '.devin',
    '.roo',
    '.kilocode',
    '.continue',
    '.cline',
    '.agents',
  ],
  ...[
    '.github/copilot-instructions.md',
    '.github/copilot',
    '.github/hooks',
    '.github/instructions',
    '.github/prompts',
    '.github/agents',
  ],
  '.firebreak',
);

export const FIREBREAK_FOLDER = atAnyDepth('.firebreak');

/** Of Firebreak's own installation. */
export const PROGRAM_FILES = atTheTop('dist', 'policies', 'package.json');
/** Beside it. The launcher runs the newest of these when its own is gone. */
export const OTHER_VERSIONS = atTheTop('firebreak.firebreak-*');

/** Names that only tools use. */
export const TOOL_FOLDERS = new Set([
  ...[
    'node_modules',
    'bower_components',
    '.pnpm-store',
    '.next',
    '.nuxt',
    '.svelte-kit',
    '.turbo',
    '.vite',
    '.parcel-cache',
  ],
  ...[
    '.angular',
    '.astro',
    '.nyc_output',
    '.cache',
    '.eslintcache',
    '.vscode-test',
    '.gradle',
    '.dart_tool',
    '.terraform',
  ],
  ...[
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
  ],
]);
export const TOOL_FOLDER_ENDING = /\.(egg-info|pyc|tsbuildinfo)$/;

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

export const PROJECT_FILES = [
  ...[
    '.git',
    'package.json',
    'pyproject.toml',
    'setup.py',
    'requirements.txt',
    'Cargo.toml',
    'go.mod',
    'pom.xml',
  ],
  ...['build.gradle', 'build.gradle.kts', 'CMakeLists.txt', 'Makefile', 'Podfile', 'mix.exs', 'pubspec.yaml'],
];

export const HOME_SCRATCH_FOLDERS = [
  ...[
    '.cache',
    'Library/Caches',
    '.npm',
    '.node-gyp',
    '.pnpm-store',
    '.local/share/pnpm/store',
    '.yarn/berry/cache',
    '.bun/install/cache',
  ],
  ...[
    '.cargo/registry',
    '.cargo/git',
    '.cargo/.package-cache*',
    '.cargo/.global-cache*',
    '.m2/repository',
    '.gradle/caches',
    '.gradle/daemon',
  ],
  ...['go/pkg', '.config/go/telemetry', '.nuget/packages', '.ccache', 'AppData/Local/npm-cache'],
  ...[
    '.claude/plans',
    '.claude/todos',
    '.claude/projects/*/memory',
    '.codex/memories',
    '.gemini/tmp',
    '.copilot/session-state',
    '.cursor/plans',
  ],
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

/** Paths under HOME that checkpoints cover, besides those in agents/hook-files.ts. */
export const WATCHED_HOME_FILES = ['.gitconfig', '.copilot/hooks'];

/** Checkpoints cover these folders' own modes, since closing one hides the hooks in it. */
export const AGENT_HOME_FOLDERS = ['.claude', '.codex', '.gemini', '.copilot', '.cursor', '.codeium'];
