import type { TrustedCommand } from '../protocol/guard-api';
import { visibleLine } from '../text/visible-text';
import { useGuard } from './host';
import { Button, Fold, Time } from './parts';

export function RememberedCommands({ commands }: { commands: TrustedCommand[] }) {
  const ask = useGuard();
  if (commands.length === 0) return null;
  return (
    <section class="remembered" aria-label="Remembered commands">
      <Fold title={`Remembered commands (${commands.length})`}>
        <p class="muted">These are not asked about again. Where commands are confined, these still are.</p>
        <ul>
          {commands.map(({ key, summary, at }) => (
            <li key={key} class="beside">
              <div>
                <code>{visibleLine(summary)}</code>
                <p class="muted">
                  since <Time at={at} />
                </p>
              </div>
              <Button onPress={() => ask({ type: 'forget', key })}>Forget</Button>
            </li>
          ))}
        </ul>
      </Fold>
    </section>
  );
}
