const fs = require('node:fs');
const path = require('node:path');
const { writeFiles } = require('./repository');

const QUIET_SETTINGS = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'telemetry.telemetryLevel': 'off',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

/** A private VS Code profile in `folder`. Settings that are already there stay. */
function createProfile(folder, settings = {}) {
  const userData = path.join(folder, 'user-data');
  const extensions = path.join(folder, 'extensions');
  const settingsFile = path.join(userData, 'User', 'settings.json');
  fs.mkdirSync(extensions, { recursive: true });
  if (!fs.existsSync(settingsFile))
    writeFiles(userData, {
      'User/settings.json': JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2),
    });
  const args = ['--user-data-dir', userData, '--extensions-dir', extensions];
  return { args, extensions, folder, settingsFile, userData };
}

module.exports = { createProfile };
