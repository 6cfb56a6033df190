// Starts `wgr lsp` for rule files.

import { type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export async function activate(context: ExtensionContext): Promise<void> {
  const command: string = workspace.getConfiguration("wgr").get("path", "wgr");
  // Windows looks for a command in the working folder first, which must not be a stranger's.
  const cwd: string | undefined = workspace.isTrusted ? undefined : context.extensionPath;
  // Other schemes, such as `git:`, have no folder in which to find the files that rules name.
  const schemes: string[] = ["file", "untitled"];
  const client: LanguageClient = new LanguageClient(
    "wgr",
    { command, args: ["lsp"], options: { cwd } },
    { documentSelector: schemes.map((scheme: string) => ({ language: "wgr", scheme })) },
  );
  context.subscriptions.push(client);
  try {
    await client.start();
  } catch {
    void window.showErrorMessage(
      `Cannot start "${command} lsp". Install wgr, or give its full path in the setting wgr.path.`,
    );
  }
}
