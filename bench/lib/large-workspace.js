const fs = require('node:fs');

const FILES_PER_FOLDER = 20;
const FOLDERS_PER_PACKAGE = 25;

/** Adds `count` distinct source files of about 2 kB each, twenty to a folder. They are not committed. */
function fillWorkspace(project, count) {
  for (let index = 0; index < count; index++) {
    const folderNumber = Math.floor(index / FILES_PER_FOLDER);
    const folder = project.path(
      `packages/p${Math.floor(folderNumber / FOLDERS_PER_PACKAGE)}/m${folderNumber}`,
    );
    if (index % FILES_PER_FOLDER === 0) fs.mkdirSync(folder, { recursive: true });
    const lines = Array.from(
      { length: 50 },
      (_, line) => `export const value${line} = ${(index * 7919 + line * 104729) % 1000003} + ${index};\n`,
    );
    fs.writeFileSync(`${folder}/f${index}.js`, lines.join(''));
  }
}

module.exports = { fillWorkspace };
