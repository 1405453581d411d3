/** Notifications. Their text can come from the game or the wiki. */

import * as vscode from "vscode";

export function notify(text: string, isError = false): void {
  // VS Code would make a link, even to a command, of [label](target).
  const inert = text.replaceAll("](", "] (");
  if (isError) void vscode.window.showErrorMessage(inert);
  else void vscode.window.showInformationMessage(inert);
}

export function showError(error: unknown): void {
  notify(error instanceof Error ? error.message : String(error), true);
}
