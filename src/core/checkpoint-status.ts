export interface CheckpointStatus {
  /** `taking` lasts until the guard's first look at the whole workspace is done. */
  state: 'none' | 'taking' | 'ready';
  /** The paths covered or, while taking, those looked at so far. */
  paths: number;
  /** How many files are too large, or past the quota, to have their content stored. */
  unstored: number;
  bytes: number;
  quota: number;
  /** Why the last background snapshot failed. */
  failure?: string;
}
