import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Notice } from '../protocol/panel/panel-messages';

export const Icon = ({ name }: { name: string }) => (
  <span class={`codicon codicon-${name}`} aria-hidden="true" />
);

interface ButtonProps {
  kind?: 'primary' | 'secondary' | 'link';
  /** It keeps the focus and its place in the tab order. */
  disabled?: boolean;
  expanded?: boolean;
  onPress: () => void;
  children: ComponentChildren;
}

/** Ignores the second click of a double click: by then another item's button may have moved under it. */
export const Button = ({ kind = 'secondary', disabled, expanded, onPress, children }: ButtonProps) => (
  <button
    type="button"
    class={kind}
    aria-disabled={disabled}
    aria-expanded={expanded}
    onClick={(event) => event.detail < 2 && !disabled && onPress()}
  >
    {children}
  </button>
);

export interface Choice {
  checked: boolean;
  onToggle: () => void;
}

/** Without a `label`, it belongs inside a label element. */
export const Checkbox = ({ label, checked, onToggle }: Choice & { label?: string }) => (
  <input type="checkbox" aria-label={label} checked={checked} onChange={onToggle} />
);

export const Section = (props: { title: string; count?: number; children: ComponentChildren }) => (
  <section aria-label={props.title}>
    <h2>
      {props.title}
      {props.count ? <span class="count">{props.count}</span> : null}
    </h2>
    {props.children}
  </section>
);

interface BannerProps {
  tone: Notice['tone'];
  icon?: string;
  title: string;
  children?: ComponentChildren;
}

export const Banner = ({ tone, icon = tone, title, children }: BannerProps) => (
  <div class={`banner ${tone}`} role={tone === 'info' ? 'status' : 'alert'} aria-label={title}>
    <strong>
      <Icon name={icon} />
      {title}
    </strong>
    {children}
  </div>
);

export function Fold(props: { title: string; startsOpen?: boolean; children: ComponentChildren }) {
  const [open, setOpen] = useState(props.startsOpen);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="chevron-right" />
        {props.title}
      </summary>
      {props.children}
    </details>
  );
}

/** The time, kept current. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  return now;
}

export function Time({ at }: { at: string }) {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? {} : ({ month: 'short', day: 'numeric' } as const);
  return (
    <time dateTime={at} title={date.toLocaleString()}>
      {date.toLocaleString(undefined, { ...day, hour: '2-digit', minute: '2-digit', hourCycle: 'h23' })}
    </time>
  );
}
