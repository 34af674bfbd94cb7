import type { FileEdit } from './hook';

/** The text that an edit would leave, or undefined if that cannot be told. `before` is undefined for a missing file. */
export function textAfter(
  edit: Extract<FileEdit, { op: 'replace' | 'patch' }>,
  before: string | undefined,
): string | undefined {
  return void [edit, before];
}
