import { useState } from 'preact/hooks';
import type { PendingItem } from '../../protocol/guard-api';
import { visibleBlock } from '../../text/visible-text';
import { useGuard } from '../host';
import { Button } from '../parts';

/** Shows what would be allowed from now on before it offers to do so. A changed item closes it. */
export function AlwaysAllow({ item, settled }: { item: PendingItem; settled: boolean }) {
  const ask = useGuard();
  const { id, revision, alwaysLine, rememberable, remembers, requests } = item;
  const [shownFor, setShownFor] = useState<string>();
  if (!alwaysLine && !rememberable) return null;
  const open = shownFor === revision;
  const lasting = alwaysLine ? { always: true } : { remember: true };
  return (
    <div class="stack">
      <Button kind="link" expanded={open} onPress={() => setShownFor(open ? undefined : revision)}>
        Always allow…
      </Button>
      {open && (
        <div class="always stack" role="group" aria-label="Always allow">
          {alwaysLine ? (
            <>
              <p>This line is added to your policy, which applies in every workspace:</p>
              <pre class="command">{visibleBlock(alwaysLine)}</pre>
              {requests && <p>Any command may then connect there without asking. It stays in the sandbox.</p>}
            </>
          ) : remembers ? (
            <p>In this workspace, any command may then do this: {visibleBlock(remembers)}.</p>
          ) : (
            <p>
              This exact command is remembered for this workspace. It then gets the network and your
              credentials without asking, until an agent changes a script that it names.
            </p>
          )}
          <Button disabled={!settled} onPress={() => ask({ type: 'approve', id, revision, ...lasting })}>
            {alwaysLine ? 'Add and approve' : 'Remember and approve'}
          </Button>
        </div>
      )}
    </div>
  );
}
