import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { editorAgentOf } from '../../../core/agents/catalogue';
import { resolvePath } from '../../../platform/resolve-path';
import { defaultStateHome } from '../../../platform/workspace';
import type { GuardLink } from '../../guard-link';
import { diskPaths } from '../../person/documents';
import type { Reporter } from '../../person/reporter';
import type { GuardedEdits } from '../edits';
import { isOwnStorage } from '../targets';
import type { Agent } from './agent';
import { BlockingLink } from './blocking-link';
import { burstRules } from './bursts/window-rules';
import { OTHER } from './callers';
import { mayBeSecret } from './file-names';
import { GuardedAgent } from './guarded-agent';
import { NodeLayer } from './layer';
import { Places, type Surroundings } from './places';
import { makeTestCalls, type ExtensionTestCall } from './test-calls';

const NO_PATHS = { protected: [], sensitive: [], scratch: [], workspace: [] };

/** Guards what extensions do with Node's `fs` and `child_process`. */
export class NodeCalls implements vscode.Disposable {
  private readonly known = new Map<string, { agent: Agent; folder: string }>();
  private readonly blocking: BlockingLink;
  private readonly around: Surroundings;
  private readonly subscription: vscode.Disposable;
  private readonly guardState = join(defaultStateHome(), 'workspaces');
  /** The policy's lists, as last heard. */
  private paths: ReturnType<Surroundings['paths']> = NO_PATHS;
  private layer?: NodeLayer;

  constructor(
    private readonly link: GuardLink,
    private readonly reporter: Reporter,
    private readonly dist: string,
  ) {
    this.blocking = new BlockingLink(link, dist);
    this.around = {
      roots: () =>
        diskPaths((vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri)).map((root) =>
          resolvePath(root),
        ),
      paths: () => this.paths,
    };
    this.subscription = link.onDidChange(() => {
      this.layer?.bursts.end();
      if (link.state.kind === 'up') this.paths = link.state.status.policy.effective.paths;
    });
  }

  /** Throws the reason when its calls cannot be intercepted. `guardOnly` must follow. */
  add(id: string, extension: vscode.Extension<unknown>, edits: GuardedEdits): void {
    const { link, blocking, reporter, around } = this;
    const folder = extension.extensionPath;
    if (!(extension.packageJSON as { main?: string }).main)
      throw new Error('It has no code that runs on Node.');
    if (resolvePath(folder) === resolvePath(dirname(this.dist))) throw new Error('It is Firebreak itself.');
    (this.layer ??= new NodeLayer((path) => this.mayBeSecret(path), burstRules(link, around))).switchOn();
    const own = {
      code: folder,
      facts: editorAgentOf(id),
      isStorage: (path: string) => isOwnStorage(id, path),
    };
    const write = edits.write.bind(edits);
    this.known.set(id, {
      folder,
      agent: new GuardedAgent(id, new Places(own, around), { link, blocking, reporter, write }),
    });
  }

  /** With none of them guarded, Node is left as it was. */
  guardOnly(ids: ReadonlySet<string>): void {
    const guarded = [...this.known.values()].filter(({ agent }) => ids.has(agent.id));
    if (guarded.length > 0) this.layer?.switchOn();
    const others = [vscode.env.appRoot, ...vscode.extensions.all.map(({ extensionPath }) => extensionPath)];
    this.layer?.setOwners(
      [
        ...others.map((folder): [string, typeof OTHER] => [folder, OTHER]),
        ...guarded.map(({ folder, agent }): [string, Agent] => [folder, agent]),
      ],
      [vscode.env.appRoot, dirname(this.dist)],
    );
    if (guarded.length === 0) this.layer?.switchOff();
  }

  /** Rejects with the refusal if the file is a secret that this extension may not read. Other files cost no request. */
  async allowRead(id: string, path: string): Promise<void> {
    const agent = this.known.get(id)?.agent;
    if (agent?.places.isSecretFile(path)) await agent.carryOut({ reads: path, work() {} });
  }

  async makeTestCalls(id: string): Promise<ExtensionTestCall[]> {
    const folder = this.known.get(id)?.folder;
    return folder ? makeTestCalls(id, folder, this.link) : [];
  }

  /** The wrappers stay on, so an agent that outlasts Firebreak at shutdown is refused. */
  dispose(): void {
    this.subscription.dispose();
    this.blocking.dispose();
  }

  private mayBeSecret(path: string): boolean {
    return this.paths.protected.length > 0 || mayBeSecret(path, this.guardState);
  }
}
