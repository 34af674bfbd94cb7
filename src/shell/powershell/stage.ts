export type WindowsShell = 'powershell' | 'cmd';

export interface Word {
  text: string;
  quoted: boolean;
}

/** `text` is lines. `items` may be files, which a later stage could open. */
export type Output = 'text' | 'items';

/** What one command of a pipeline does. */
export interface Stage {
  output: Output;
  reads?: string[];
  /** The folder that it makes current. */
  enters?: string;
}

/** Gives undefined unless the call is plainly read-only. `input` is what is piped in, if anything. */
export type Recogniser = (args: Word[], input: Output | undefined) => Stage | undefined;

/** Keys are lower-case names; several, separated by spaces, may share one entry. */
export function byName(table: Record<string, Recogniser>): Map<string, Recogniser> {
  return new Map(
    Object.entries(table).flatMap(([names, entry]) => names.split(' ').map((name) => [name, entry] as const)),
  );
}
