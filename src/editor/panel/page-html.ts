import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';

/** The page's fixed shell. No text from an agent ever passes through here. */
export function pageHtml(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = randomBytes(16).toString('hex');
  const url = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, file)).toString();
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
  ].join('; ');
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Firebreak</title>
    <link rel="stylesheet" href="${url('styles.css')}">
  </head>
  <body>
    <main></main>
    <script nonce="${nonce}" src="${url('main.js')}"></script>
  </body>
</html>`;
}
