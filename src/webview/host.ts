import { createContext } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { GuardRequest, PageMessage, Source } from '../protocol/panel/panel-messages';

type Memory = Record<string, string>;

declare function acquireVsCodeApi(): {
  postMessage(message: PageMessage): void;
  getState(): Memory | undefined;
  setState(memory: Memory): void;
};

const editor = acquireVsCodeApi();
const REMEMBERED_LIMIT = 200;

export const send = (message: PageMessage): void => editor.postMessage(message);

export const ShownSource = createContext<Source>('workspace');

/** Sends requests to the guard whose state is on screen. */
export function useGuard(): (request: GuardRequest) => void {
  const source = useContext(ShownSource);
  return (request) => send({ type: 'guard', source, request });
}

/** State that outlives its component, a hidden panel and a reload. Undefined forgets it. */
export function useRemembered(key: string): [string | undefined, (value: string | undefined) => void] {
  const [value, setValue] = useState(() => editor.getState()?.[key]);
  const remember = (next: string | undefined) => {
    const entries = Object.entries(editor.getState() ?? {}).filter(([other]) => other !== key);
    if (next !== undefined) entries.push([key, next]);
    editor.setState(Object.fromEntries(entries.slice(-REMEMBERED_LIMIT)));
    setValue(next);
  };
  return [value, remember];
}
