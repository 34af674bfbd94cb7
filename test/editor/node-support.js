const Module = require('node:module');
const vscode = require('vscode');
const { runIn } = require('./run-in');
const { AGENT, ask } = require('./support');

/** Bursts are not followed for five seconds after a guarded extension's call. */
const AGENT_RESTS_MS = 5200;

const folderOf = (id) => vscode.extensions.getExtension(id).extensionPath;

const as = (id, fn, ...args) => runIn(folderOf(id), fn, ...args);

const asAgent = async (fn, ...args) => as(AGENT, fn, ...args);

const guardOnly = (ids) =>
  vscode.workspace.getConfiguration('firebreak').update('guardedExtensions', ids, true);

/** Firebreak then forgets that anybody has patched Node. */
async function guardAfresh() {
  await guardOnly([]);
  await guardOnly([AGENT]);
}

/** Undoes what `work` does to Node's shared objects, including a hook on `require`. */
async function restoring(work) {
  const { getBuiltinModule } = process;
  const fs = getBuiltinModule('node:fs');
  const before = [fs, fs.promises, process.binding('fs'), Module.prototype].map((each) => [
    each,
    Object.getOwnPropertyDescriptors(each),
  ]);
  try {
    await work();
  } finally {
    for (const [each, descriptors] of before) Object.defineProperties(each, descriptors);
    process.getBuiltinModule = getBuiltinModule;
  }
}

/** Every receipt, oldest first. It is quicker than asking the command line. */
const allReceipts = async () => (await ask('receipts', { limit: 5000 })).receipts.toReversed();

/** The receipts that `work` leaves. */
async function receiptsOf(work) {
  const before = new Set((await allReceipts()).map(({ id }) => id));
  await work();
  return (await allReceipts()).filter(({ id }) => !before.has(id));
}

const brief = (receipts) => receipts.map(({ agent, kind, outcome }) => `${agent} ${kind} ${outcome}`);

module.exports = {
  AGENT_RESTS_MS,
  as,
  asAgent,
  folderOf,
  guardAfresh,
  guardOnly,
  restoring,
  receiptsOf,
  brief,
};
