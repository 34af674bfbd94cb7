import type { Observation, SandboxRequest } from '../backend';

/** What the guard gives the runner, as `job.json`. */
export interface Job {
  id: string;
  request: SandboxRequest;
  parcels: number;
}

/** What the runner leaves, gzipped, as `reply`. */
export type Reply = { id: string } & (
  | {
      observation: Observation;
      /** Written contents by hash, in base64, as far as they fit. */
      contents: Record<string, string>;
      /** Programs that were looked for on PATH and are not there. */
      lacking: string[];
    }
  | { failure: string }
);
