import { render } from 'preact';
import type { PanelState } from '../protocol/panel/panel-messages';
import { Agents } from './agents';
import { Banners } from './banners';
import { send, ShownSource } from './host';
import { Pending } from './pending';
import { RememberedCommands } from './remembered';
import { Storage } from './storage';
import { Timeline } from './timeline';

function Page({ state }: { state: PanelState }) {
  const status = state.connection.kind === 'up' ? state.connection.status : undefined;
  return (
    <ShownSource.Provider value={state.source}>
      <h1 class="spoken">Firebreak</h1>
      <Banners state={state} />
      {status && <Pending items={status.pending} reviewAsked={state.reviewAsked} />}
      {status && <Timeline state={state} />}
      {status && <RememberedCommands commands={status.remembered} />}
      {!state.demo && state.connection.kind !== 'unavailable' && (
        <Agents state={state} runActive={Boolean(status?.run)} />
      )}
      {status && !state.demo && <Storage checkpoints={status.checkpoints} />}
    </ShownSource.Provider>
  );
}

window.addEventListener('message', ({ data, origin }: MessageEvent<PanelState>) => {
  if (origin !== window.origin) return;
  render(<Page key={data.source} state={data} />, document.querySelector('main')!);
});
send({ type: 'ready' });
