/** What opens after a suggestion is accepted. LSP has no words for it. */

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import type { Enter } from "./enter";

/** The editor opens these for a typed bracket, but not for an inserted one. */
function addFollowUp(item: vscode.CompletionItem & { data?: { opensList?: true } }): void {
  if (!(item.insertText instanceof vscode.SnippetString)) return;
  const commands: { command: string; args?: object }[] = [];
  if (/^\w+\(\$1/.test(item.insertText.value))
    commands.push({ command: "editor.action.triggerParameterHints" });
  if (item.data?.opensList)
    commands.push({ command: "editor.action.triggerSuggest", args: { auto: true } });
  if (commands.length > 0)
    item.command = { title: "", command: "runCommands", arguments: [{ commands }] };
}

export function completion(enter: Enter): Middleware["provideCompletionItem"] {
  return async (document, position, context, token, next) => {
    const found = await enter.during(document, () => next(document, position, context, token));
    for (const item of Array.isArray(found) ? found : (found?.items ?? [])) addFollowUp(item);
    return found;
  };
}
