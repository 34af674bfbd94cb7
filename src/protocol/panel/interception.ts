/** How far one id in `firebreak.guardedExtensions` is really intercepted. */
export interface Interception {
  id: string;
  name: string;
  state: 'intercepted' | 'not-intercepted' | 'not-installed';
  /** The cause when it is not intercepted, or a caveat when it is. */
  detail?: string;
}
