import { join, resolve } from 'node:path';
import { isUnknown } from '../../call';
import type { Git, Helper } from './repository';
import { withHome, type Setting } from './settings';

/** The settings that name a program, by when Git runs it. */
const PROGRAMS: Record<Helper | 'pager', RegExp> = {
  index: /^(core\.fsmonitor|filter\..+\.(clean|smudge|process))$/,
  diff: /^(diff\.external|diff\..+\.(command|textconv)|interactive\.difffilter)$/,
  merge: /^merge\..+\.driver$/,
  transport:
    /^(core\.(sshcommand|gitproxy|askpass|alternaterefscommand)|credential\.(.+\.)?helper|remote\..+\.(uploadpack|receivepack|vcs)|submodule\..+\.update|lfs\.(customtransfer|extension)\..+)$/,
  editor: /^(core|sequence)\.editor$/,
  signer: /^(gpg\.(.+\.)?program|gpg\.ssh\.defaultkeycommand|trailer\..+\.(cmd|command))$/,
  pager: /^(core\.pager|pager\..+)$/,
};

/** Values that switch a program off, or name one that only does the expected job. */
const HARMLESS_PROGRAM =
  /^(|true|false|yes|no|on|off|0|1|:|cat|less( -[FRSX]+)*|git-lfs (clean|smudge|filter-process)( --skip)?( -- %f)?)$/;
const HARMLESS_CHOICE = /^(helper=(cache|store|osxkeychain|manager)|update=(checkout|rebase|merge|none))$/;

/** Settings for one command that change only its output, its identity, or something that the tables look up. */
const PLAIN_SETTING = new RegExp(
  `^(${[
    '(user|author|committer|color|advice|column|i18n|status|log|grep|blame|pretty|alias|rerere|pack)\\..+',
    'core\\.(quotepath|abbrev|autocrlf|safecrlf|eol|whitespace|commentchar|longpaths|hookspath|preloadindex)',
    'diff\\.(noprefix|mnemonicprefix|renames|renamelimit|algorithm|context|colormoved|relative)',
    '(commit|tag)\\.(gpgsign|sort)|commit\\.(verbose|cleanup)|init\\.defaultbranch|safe\\.directory',
    'pull\\.(rebase|ff)|merge\\.(ff|conflictstyle)|rebase\\.auto(stash|squash)|push\\.(default|autosetupremote)',
    'gc\\.auto|maintenance\\.auto|clean\\.requireforce|protocol\\.version|credential\\.interactive',
  ].join('|')})$`,
);

const LFS_HOOK =
  /^#!\/bin\/sh\ncommand -v git-lfs >\/dev\/null 2>&1 \|\| \{ (echo|printf) >&2 [^;$`\n]*(; [^$`\n]*")?; exit 2; \}\ngit lfs [a-z-]+ "\$@"\n?$/;

const isHarmless = ({ key, value }: Setting) =>
  HARMLESS_PROGRAM.test(value) || HARMLESS_CHOICE.test(`${key.split('.').at(-1)}=${value}`);

const namesProgram = ({ key }: Setting) => Object.values(PROGRAMS).some((keys) => keys.test(key));

/** Reads the settings that the command line itself gives. */
export function readGivenSettings({ call }: Git, settings: readonly Setting[]): void {
  for (const setting of settings) {
    if (namesProgram(setting) ? isHarmless(setting) : PLAIN_SETTING.test(setting.key)) continue;
    call.opaque(`the setting ${setting.key} changes what Git does`);
    if (namesProgram(setting) && !isUnknown(setting.value)) call.shell(setting.value.replace(/^!/, ''));
  }
}

/** The user's own settings are theirs to trust. A repository's may have come from anywhere. */
function refuseLocal(git: Git, matches: (setting: Setting) => boolean): void {
  const found = git.settings.find((setting) => setting.scope === 'repository' && matches(setting));
  if (found) git.call.opaque(`the repository's setting ${found.key} can make Git run a program`);
}

export function usesHelpers(git: Git, ...helpers: Helper[]): void {
  refuseLocal(
    git,
    (setting) => helpers.some((helper) => PROGRAMS[helper].test(setting.key)) && !isHarmless(setting),
  );
  if (helpers.includes('index')) runsHooks(git, 'post-index-change');
}

/** What any subcommand may run: a pager, and whatever an included file adds. */
export function usesCommonHelpers(git: Git, name: string): void {
  const pagers = git.globals.pages ? ['core.pager', `pager.${name}`] : [];
  refuseLocal(
    git,
    (setting) =>
      /^include(if)?\./.test(setting.key) || (pagers.includes(setting.key) && !isHarmless(setting)),
  );
}

/** `names` are separated by spaces. */
export function runsHooks(git: Git, names: string): void {
  const { call, repository } = git;
  if (!repository) return;
  const chosen = git.setting('core.hookspath');
  const folder = chosen ? resolve(repository.root, withHome(call, chosen)) : join(repository.common, 'hooks');
  for (const name of names.split(' ')) {
    const hook = join(folder, name);
    if (call.kindOf(hook) !== 'file' || LFS_HOOK.test(call.textOf(hook) ?? '')) continue;
    call.opaque(`Git runs the repository's ${name} hook`);
    call.runsScript(hook);
  }
}

/** An ordinary write to refs. */
export function movesRefs(git: Git): void {
  runsHooks(git, 'reference-transaction');
  git.writes();
}

/** An ordinary write that also brings committed files into the working tree. */
export function checksOut(git: Git, hooks = 'post-checkout'): void {
  usesHelpers(git, 'index');
  runsHooks(git, `reference-transaction ${hooks}`);
  git.writes({ checksOut: true });
}
