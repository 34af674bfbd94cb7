// What a person is told about measuring in Daytona, in the dialog, the panel and `doctor`.

export const uploadNotice = (url: string): string => `Measuring uploads this workspace to ${url}.`;

export const uploadStatement = (url: string): string =>
  [
    `In every workspace, a command that must be measured will run in a Daytona sandbox with no network, on your account, at ${url}.`,
    "Uploaded: the workspace's files, ignored ones too; their names and full paths; the command, its input and its environment variables; the names of secret files in your home folder; and secret files' setting names and plain settings, such as a port.",
    'Not uploaded: Git history; secrets in protected files and variables, which get decoys; files that hold a known secret; archives; files over 32 MB; and the rest of your home folder.',
    'A secret that Firebreak does not recognise, such as a password in a source file, is uploaded.',
    "Firebreak has been tested only against a stand-in, and not against Daytona's live service.",
  ].join('\n\n');
