export interface FileDiff {
  path: string;
  /** The path as a person would write it: relative to the workspace where it lies inside. */
  label: string;
  operation: 'create' | 'modify' | 'delete' | 'rename';
  renamedFrom?: string;
  /** Unified-diff lines, each starting with `@`, `+`, `-`, `\` or a space. */
  lines: string[];
  added: number;
  removed: number;
  /** Why `lines` is empty or cut short: a folder, binary content, or size. */
  omitted?: string;
}
