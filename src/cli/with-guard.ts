import { connect, type ConnectOptions, type GuardClient } from '../client/connect';
import { workspaceAround, type Workspace } from '../platform/workspace';

/** Talks to the guard of the current folder's workspace, starting it if need be. */
export async function withGuard<Result>(
  use: (guard: GuardClient, workspace: Workspace) => Promise<Result>,
  input?: ConnectOptions['input'],
): Promise<Result> {
  const workspace = workspaceAround(process.cwd());
  const guard = await connect(workspace, { dist: __dirname, input });
  try {
    return await use(guard, workspace);
  } finally {
    guard.close();
  }
}
