/**
 * What Enter and Tab do with a suggestion. LSP has no words for either.
 *
 * The editor acts on a key alone, as later keys would overtake an answer from here. What it could
 * not know is amended afterwards.
 */

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { openCall, takeBack } from "./amendments";
import { type Change, Replacement } from "./replacement";

const PAUSE_MS = 150;

interface Step {
  command: string;
  args?: object;
}

function adapt(item: vscode.CompletionItem & { data?: { opensList?: true } }, typed: string): void {
  if (!(item.insertText instanceof vscode.SnippetString)) return;
  const snippet = item.insertText.value;
  const commands: Step[] = [];
  // The editor opens these for a typed bracket, but not for an inserted one.
  if (/^\w+\(\$1/.test(snippet)) commands.push({ command: "editor.action.triggerParameterHints" });
  if (item.data?.opensList)
    commands.push({ command: "editor.action.triggerSuggest", args: { auto: true } });
  if (typed && snippet.startsWith(`${typed}(`)) {
    // Enter passes over a suggestion only if it changes nothing, so the brackets come afterwards.
    item.insertText = typed;
    const brackets = snippet.slice(typed.length);
    item.command = { title: "", command: "toolgun.openCall", arguments: [brackets, commands] };
  } else if (commands.length > 0)
    item.command = { title: "", command: "runCommands", arguments: [{ commands }] };
}

export class Completion {
  private requests = 0;
  private pause: NodeJS.Timeout | undefined;
  /** While this holds, the list on screen may be for fewer letters, and nobody has read it. */
  private isTyping = false;
  /** A change does not say what it replaced. */
  private readonly texts = new WeakMap<vscode.TextDocument, string>();
  private last:
    | {
        document: vscode.TextDocument;
        before: string;
        changes: readonly Change[];
        wasTyping: boolean;
      }
    | undefined;

  readonly provide: Middleware["provideCompletionItem"] = async (
    document,
    position,
    context,
    token,
    next,
  ) => {
    const start = document.getWordRangeAtPosition(position)?.start ?? position;
    const typed = document.getText(new vscode.Range(start, position));
    // A list can open before the document's first change.
    if (!this.texts.has(document)) this.texts.set(document, document.getText());
    this.requests += 1;
    try {
      const found = await next(document, position, context, token);
      for (const item of Array.isArray(found) ? found : (found?.items ?? [])) adapt(item, typed);
      return found;
    } finally {
      this.requests -= 1;
      // After the editor has the new list.
      setTimeout(() => this.publish());
    }
  };

  follow({ document, contentChanges: changes }: vscode.TextDocumentChangeEvent): void {
    if (document.languageId !== "glua" || changes.length === 0) return;
    const before = this.texts.get(document) ?? "";
    this.texts.set(document, document.getText());
    this.last = { document, before, changes, wasTyping: this.isTyping };
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      this.pause = undefined;
      this.publish();
    }, PAUSE_MS);
    this.publish();
  }

  /** Enter has accepted a suggestion, though the list and `toolgun.isTyping` may have been behind. */
  async entered(): Promise<void> {
    const last = this.takeLast();
    if (!last) return;
    const unmeant = last.accepted.filter(({ old, text }) => {
      const wasWhole = text === old || text.startsWith(`${old}(`);
      return old !== "" && (last.wasTyping || wasWhole);
    });
    if (unmeant.length > 0) await takeBack(last.editor, unmeant);
  }

  /** A function's whole name has been accepted. */
  async openCall(brackets: string, commands: Step[]): Promise<void> {
    const last = this.takeLast();
    if (last && (await openCall(last.editor, last.accepted, brackets)) && commands.length > 0)
      await vscode.commands.executeCommand("runCommands", { commands });
  }

  /** The change that accepted a suggestion, which is amended only once. */
  private takeLast() {
    const { last } = this;
    const editor = vscode.window.activeTextEditor;
    this.last = undefined;
    if (!last || editor?.document !== last.document) return undefined;
    const { before, changes, wasTyping } = last;
    return { editor, accepted: Replacement.of(before, changes), wasTyping };
  }

  private publish(): void {
    const isTyping = this.pause !== undefined || (this.isTyping && this.requests > 0);
    if (isTyping === this.isTyping) return;
    this.isTyping = isTyping;
    void vscode.commands.executeCommand("setContext", "toolgun.isTyping", isTyping);
  }
}
