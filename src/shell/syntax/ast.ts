export type Part =
  | { type: 'text'; text: string; quoted: boolean }
  | { type: 'variable'; name: string; quoted: boolean; operator?: string; operand?: Word }
  | { type: 'substitution'; body: Statement; quoted: boolean }
  | { type: 'process'; body: Statement; writes: boolean }
  | { type: 'arithmetic'; expression: Word }
  /** An expansion whose value is not worked out. What is inside it still runs. */
  | { type: 'unknown'; inner: Word; assigns?: string };

export type Word = Part[];

export interface Assignment {
  name: string;
  value: Word;
  appends: boolean;
}

export type Redirect =
  | { type: 'file'; descriptor?: string; operator: string; target: Word }
  /** A here-document or here-string. */
  | { type: 'text'; descriptor?: string; content: Word };

export type Statement =
  | { type: 'command'; assignments: Assignment[]; words: Word[] }
  | { type: 'redirected'; body: Statement; redirects: Redirect[] }
  | { type: 'sequence'; statements: Statement[] }
  | { type: 'chain'; first: Statement; rest: { operator: '&&' | '||'; statement: Statement }[] }
  | { type: 'pipeline'; stages: Statement[] }
  | { type: 'subshell'; body: Statement }
  | { type: 'for'; variable: string; values?: Word[]; body: Statement }
  /** Runs any number of times. */
  | { type: 'loop'; body: Statement }
  /** `head` runs, and then any of the branches may. */
  | { type: 'branches'; head: Statement; branches: Statement[] }
  | { type: 'function'; name: string; body: Statement }
  /** Words that are expanded and run nothing, as in a test. */
  | { type: 'test'; words: Word[] }
  /** Bash might read this differently. `salvaged` is what could be made of it. */
  | { type: 'unreadable'; why: string; salvaged: Statement };

export const NOTHING: Statement = { type: 'sequence', statements: [] };

export const unreadable = (why: string, salvaged: Statement = NOTHING): Statement => ({
  type: 'unreadable',
  why,
  salvaged,
});
