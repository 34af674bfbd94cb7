/** The parts of a Git folder that are settings or locks, not history. */
export const GIT_SETTINGS =
  /^(modules\/.+\/|worktrees\/[^/]+\/)?(hooks(\/.*)?|info(\/.*)?|config(\.worktree)?|[^/]+\.lock)$/s;

/** Settings that `git init`, `clone` and branch tracking write. None of them makes Git run a program. */
export const PLAIN_SETTING =
  /^(branch\..+\.(remote|pushremote|merge|rebase|description|vscode-merge-base)|core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks))=/;

/** The keys that branch tracking writes. */
export const TRACKING = /^branch\..+\.(remote|pushremote|merge|rebase|description)$/;
