import { ACTIVITIES, type AgentCoverage } from '../protocol/panel/coverage';

const listOf = (words: string[]): string => new Intl.ListFormat('en-GB').format(words);

/** As in "edits checked, commands confined, reads checked". */
export const coverageLine = (coverage: AgentCoverage): string =>
  ACTIVITIES.map((activity) => `${activity} ${coverage[activity]}`).join(', ');

/** For an agent of which something is unseen. */
export const unseenSentence = (coverage: AgentCoverage): string =>
  `${coverage.name}: its ${listOf(ACTIVITIES.filter((activity) => coverage[activity] === 'unseen'))} are unseen.`;

/** What any intercepted extension can still do without asking. */
export const INTERCEPTOR_BLIND_SPOTS = [
  'It can read a document that is open in the editor, even a secret.',
  'What it does through an editor command or a debug session can count as your own work.',
  'Its worker threads and native addons are not seen, nor its web requests other than MCP calls and fetches of a page.',
  "What it writes in the temp folder, tools' caches and its own folders is not judged, apart from its settings.",
  'A new file that it adds to a folder which another extension is filling rapidly may get no receipt, and then counts as yours.',
  'What it does as the window opens, before Firebreak has started, is not seen.',
  'A call can go unseen if another extension lends it file functions, or replaced them before Firebreak started.',
];
