import type { Observation, SandboxRequest } from '../backend';

/** A real folder that the fork sees through an overlay. */
export interface Layer {
  path: string;
  writable: boolean;
  /** An overlay cannot hold a mount point, so such a folder is rebuilt from its entries. */
  rebuilt?: boolean;
  /** Changes if the folder itself is replaced. */
  identity: string;
}

/** The fork's file system. */
export interface Layout {
  /** Parents first. */
  layers: Layer[];
  /** Folders bound read-only as they are. */
  binds: string[];
  links: [path: string, target: string][];
}

export interface Tools {
  bwrap: string;
  strace: string;
  mount: string;
  umount: string;
  unshare: string;
  ip: string;
  /** With it, what is sent to any TCP port is caught, not just to 80 and 443. */
  nft?: string;
}

export interface SupervisorSettings {
  tools: Tools;
  /** An empty folder for the supervisor's own mounts. */
  yard: string;
  uid: number;
  gid: number;
  /** The command is meant for another machine, so what it depends on here is noted too. */
  foreign?: boolean;
}

/** What the guard asks of a supervisor, which runs one command at a time. */
export interface SupervisorApi {
  start(params: SupervisorSettings): null;
  /** `files` pairs each writable layer with the folder that holds what was written to it. */
  run(params: { request: SandboxRequest; layout: Layout }): {
    observation: Observation;
    files: [layer: string, folder: string][];
  };
  cancel(params: Record<string, never>): null;
  git(params: { repository: string; args: string[]; input: string }): string | null;
  /** Drops the last run's files, and gets ready for the next. */
  release(params: Record<string, never>): null;
}
