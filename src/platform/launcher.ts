import { readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { ifPresent } from './errors';
import { privateFolder, writeAtomically } from './private-files';
import { quote } from './shell-quote';
import { isWrapperPath, PERL, wrapperScripts } from './wrapper-scripts';

const WINDOWS = process.platform === 'win32';

/** Cursor takes silence from a hook that fails closed for a failure. */
export const CURSOR_PROCEEDS = '{"permission":"allow"}';

export const launcherPath = (stateHome: string): string =>
  join(stateHome, 'bin', WINDOWS ? 'firebreak.cmd' : 'firebreak');

/** Writes the `firebreak` command, which needs no Node but the one running now, and gives its path. */
export function installLauncher(stateHome: string, dist: string): string {
  const folder = privateFolder(join(privateFolder(stateHome), 'bin'));
  const cli = join(dist, 'cli.js');
  install(join(folder, 'firebreak'), shellScript(stateHome, cli));
  if (WINDOWS) install(join(folder, 'firebreak.cmd'), batchFile(stateHome, cli));
  if (process.platform === 'linux') for (const [path, text] of wrapperScripts(stateHome)) install(path, text);
  return launcherPath(stateHome);
}

/** The environment of whatever ran the launcher, without the launcher's own changes for Node, or the wrapper. */
export function callerEnvironment(env: NodeJS.ProcessEnv = process.env): Record<string, string> {
  const { FIREBREAK_NODE_OPTIONS: options, ...rest } = env;
  const own = {
    ...rest,
    ELECTRON_RUN_AS_NODE: undefined,
    NODE_OPTIONS: options || undefined,
    BASH_ENV: isWrapperPath(env.BASH_ENV) ? undefined : env.BASH_ENV,
  };
  return Object.fromEntries(
    Object.entries(own).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}

function install(path: string, script: string): void {
  if (ifPresent(() => readFileSync(path, 'utf8')) !== script) writeAtomically(path, script, 0o700);
}

/** The events that decide a call, as a shell pattern. A hook that names no event may be one of them. */
const DECIDING = "[Pp]reToolUse|BeforeTool|pre_*|before*|--*|''";

/** A shell pattern for the same file in other versions of an editor or extension. */
const inAnyVersion = (path: string): string =>
  path
    .replaceAll(sep, '/')
    .split(/(\d+\.\d+\.\d+[^/]*|[0-9a-f]{40}|(?<=^\/snap\/[^/]+\/)\d+)/)
    .map((part, at) => (at % 2 ? '*' : quote(part)))
    .join('');

// Both scripts set NODE_OPTIONS aside: it could load the caller's code into Firebreak.
const shellScript = (stateHome: string, cli: string): string => `#!/bin/sh
# Firebreak's launcher, version 1. Delete this file and every agent carries on unguarded.
newest() {
  found=
  for file do [ -f "$file" ] && { [ -z "$found" ] || [ "$file" -nt "$found" ]; } && found=$file; done
}
# Gives no opinion on a hook call, except that with a reason it refuses one that decides.
give_up() {
  [ "$command" = hook ] || { echo "\${1:-Firebreak is no longer installed.}" >&2; exit 127; }
  [ -n "$1" ] || cat >/dev/null
  answer={}
  case $event in ${DECIDING})
    [ -z "$1" ] || { echo "$1" >&2; exit 2; }
    answer=${quote(CURSOR_PROCEEDS)}
  esac
  [ "$agent" != cursor ] || echo "$answer"
  exit 0
}
command=$1 agent=$2 event=$3
cli=${quote(cli)}
[ -f "$cli" ] || { newest ${inAnyVersion(cli)}; cli=$found; }
[ -n "$cli" ] || give_up
node=${quote(process.execPath)}
[ -x "$node" ] || { newest ${inAnyVersion(process.execPath)}; node=\${found:-$(command -v node)}; }
[ -n "$node" ] || give_up "Firebreak cannot start, since its editor has moved. Ask the user to open the editor, or to delete $0 if Firebreak is no longer wanted."
export FIREBREAK_NODE_OPTIONS="$NODE_OPTIONS"
export NODE_OPTIONS= ELECTRON_RUN_AS_NODE=1 FIREBREAK_HOME=${quote(stateHome)}
[ "$command" = hook ] || exec "$node" "$cli" "$@"
# Most agents run the tool when a hook dies, so the shell stays to see how it ends.
exec 3<&0
set -- "$node" "$cli" "$@"
# This asks a running guard, and starts Node only if there is none.
if [ -d /proc/self/ns ] && [ -x ${PERL} ] && [ -f "\${cli%/*}/hook.pl" ]; then
  export PERL_BADLANG=0
  set -- ${PERL} -t -C0 "\${cli%/*}/hook.pl" "$@"
fi
"$@" <&3 3<&- &
trap 'kill $! 2>/dev/null; wait $!; status=$?' TERM INT HUP
status=
wait $!
: "\${status:=$?}"
case $status in 0|2) exit "$status" ;; esac
give_up "Firebreak's hook failed with status $status, so this call was refused. Tell the user if it happens again."
`;

function batchFile(stateHome: string, cli: string): string {
  const literal = (text: string) => text.replaceAll('%', '%%');
  const extension = dirname(dirname(cli));
  const versions = extension.replace(/\d+\.\d+\.\d+[^\\]*$/, '*');
  return [
    '@echo off',
    'setlocal DisableDelayedExpansion',
    'set "FIREBREAK_NODE_OPTIONS=%NODE_OPTIONS%"',
    'set "NODE_OPTIONS="',
    'set "ELECTRON_RUN_AS_NODE=1"',
    `set "FIREBREAK_HOME=${literal(stateHome)}"`,
    `set "FIREBREAK_CLI=${literal(cli)}"`,
    `if not exist "%FIREBREAK_CLI%" for /d %%V in ("${literal(versions)}") do if exist "%%V\\dist\\cli.js" set "FIREBREAK_CLI=%%V\\dist\\cli.js"`,
    'if not exist "%FIREBREAK_CLI%" if "%~1"=="hook" goto gone',
    `"${literal(process.execPath)}" "%FIREBREAK_CLI%" %*`,
    'set "FIREBREAK_STATUS=%ERRORLEVEL%"',
    'if not "%~1"=="hook" exit /b %FIREBREAK_STATUS%',
    'for %%S in (0 2) do if %FIREBREAK_STATUS%==%%S exit /b %%S',
    'set "FIREBREAK_EVENT=%~3-"',
    'if /i not "%FIREBREAK_EVENT:~0,3%"=="pre" if /i not "%FIREBREAK_EVENT:~0,3%"=="bef" if not "%FIREBREAK_EVENT:~0,1%"=="-" exit /b 0',
    "echo Firebreak's hook failed, so this call was refused. 1>&2",
    'exit /b 2',
    ':gone',
    `if "%~2"=="cursor" echo ${CURSOR_PROCEEDS}`,
    'exit /b 0',
    '',
  ].join('\r\n');
}
