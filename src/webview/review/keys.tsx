const PLAIN = {
  arrowdown: 'next',
  arrowup: 'previous',
  a: 'approve',
  r: 'reject',
  d: 'diff',
  x: 'select',
} as const;
const SHIFTED = { a: 'approveSelected', r: 'rejectSelected' } as const;

type Shortcut = (typeof PLAIN)[keyof typeof PLAIN] | (typeof SHIFTED)['a' | 'r'] | 'selectAll' | 'back';

export const isTyping = (target: EventTarget | null): boolean =>
  target instanceof HTMLInputElement && target.type === 'text';

export function shortcutOf(event: KeyboardEvent): Shortcut | undefined {
  const key = event.key.toLowerCase();
  if (event.altKey || event.isComposing) return undefined;
  if (key === 'escape') return 'back';
  if (isTyping(event.target)) return undefined;
  if (event.ctrlKey || event.metaKey) return key === 'a' && !event.shiftKey ? 'selectAll' : undefined;
  // Arrows scroll a focused diff. Any other key that is held down acts once.
  if (key.startsWith('arrow') ? (event.target as Element).matches('.diff-lines') : event.repeat)
    return undefined;
  const keys: Record<string, Shortcut> = event.shiftKey ? SHIFTED : PLAIN;
  return keys[key];
}

const ONE = { A: 'approve', R: 'reject', D: 'diff' };
const SEVERAL = { '↑↓': 'move', ...ONE, X: 'select' };

export const KeyHint = ({ several }: { several: boolean }) => (
  <p class="key-hint muted">
    {Object.entries(several ? SEVERAL : ONE).map(([key, does]) => (
      <span key={key}>
        <kbd>{key}</kbd> {does}
      </span>
    ))}
  </p>
);
