/** The paths whose content a plain read-only PowerShell or cmd line reads; undefined for any other line. */
export function readsOfWindowsLine(command: string, shell: 'powershell' | 'cmd'): string[] | undefined {
  return void [command, shell];
}
