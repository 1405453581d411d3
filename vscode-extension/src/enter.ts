/**
 * Enter on a suggestion either accepts it or makes a new line.
 *
 * The editor acts first, as later keys would overtake an answer from here. Where it accepted a
 * suggestion that was not meant, the new line is put in its place.
 */

import * as vscode from "vscode";
import configuration from "../language/configuration.json";
import { type Change, Replacement } from "./replacement";

const PAUSE_MS = 150;
const OPENS_BLOCK = new RegExp(configuration.indentationRules.increaseIndentPattern);
const CLOSES_BLOCK = new RegExp(configuration.indentationRules.decreaseIndentPattern);

/** The indentation that the editor gives to a line broken between two texts. */
function indentation({ options }: vscode.TextEditor, before: string, after: string): string {
  const step = options.insertSpaces ? " ".repeat(Number(options.indentSize)) : "\t";
  const depth = (/^\s*/.exec(before)?.[0] ?? "") + (OPENS_BLOCK.test(before) ? step : "");
  // A bracket that the editor closed waits on the new line for the arguments to end.
  const closes = CLOSES_BLOCK.test(after) && !after.trimStart().startsWith(")");
  return closes ? depth.slice(0, -step.length) : depth;
}

/** The edit is refused whenever another key comes first, so it is tried again at the new place. */
async function takeBack(editor: vscode.TextEditor, accepted: Replacement[]): Promise<void> {
  const { document } = editor;
  const following = vscode.workspace.onDidChangeTextDocument((event) => {
    if (event.document === document) for (const it of accepted) it.follow(event.contentChanges);
  });
  const edit = (builder: vscode.TextEditorEdit) => {
    for (const { isInPlace, old, remains } of accepted) {
      const spans = remains.map(
        ([from, to]) => new vscode.Range(document.positionAt(from), document.positionAt(to)),
      );
      if (!isInPlace || !spans[0]) continue;
      const { start, end } = spans[0];
      const before = document.lineAt(start).text.slice(0, start.character) + old;
      const after = document.lineAt(end).text.slice(end.character);
      builder.insert(start, `${old}\n${indentation(editor, before, after)}`);
      for (const span of spans) builder.delete(span);
    }
  };
  try {
    // Leaving a snippet drops all cursors but one.
    if (editor.selections.length === 1) void vscode.commands.executeCommand("leaveSnippet");
    for (let tried; tried !== document.version;) {
      tried = document.version;
      if (await editor.edit(edit, { undoStopBefore: false, undoStopAfter: false })) return;
    }
  } finally {
    following.dispose();
  }
}

export class Enter {
  private requests = 0;
  private pause: NodeJS.Timeout | undefined;
  /** While this holds, the list on screen may be for fewer letters, and nobody has read it. */
  private isTyping = false;
  /** The active document as it was last seen, since a change does not say what it replaced. */
  private text = "";
  private last: { before: string; changes: readonly Change[]; wasTyping: boolean } | undefined;

  /** Typing lasts until the list for the last letter has come. */
  async during<T>(document: vscode.TextDocument, request: () => T): Promise<Awaited<T>> {
    this.text = document.getText();
    this.requests += 1;
    try {
      return await request();
    } finally {
      this.requests -= 1;
      // After the editor has the new list.
      setTimeout(() => this.publish());
    }
  }

  follow({ document, contentChanges: changes }: vscode.TextDocumentChangeEvent): void {
    if (document !== vscode.window.activeTextEditor?.document) return;
    if (document.languageId !== "glua" || changes.length === 0) return;
    this.last = { before: this.text, changes, wasTyping: this.isTyping };
    this.text = document.getText();
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      this.pause = undefined;
      this.publish();
    }, PAUSE_MS);
    this.publish();
  }

  /** The last change was Enter accepting. The editor's copy of `isTyping` may have been behind. */
  async accepted(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor || !this.last) return;
    const { before, changes, wasTyping } = this.last;
    const unmeant = Replacement.of(before, changes).filter(
      ({ old, text }) => old && text && (wasTyping || text === old || text.startsWith(`${old}(`)),
    );
    if (unmeant.length > 0) await takeBack(editor, unmeant);
  }

  private publish(): void {
    const isTyping = this.pause !== undefined || (this.isTyping && this.requests > 0);
    if (isTyping === this.isTyping) return;
    this.isTyping = isTyping;
    void vscode.commands.executeCommand("setContext", "toolgun.isTyping", isTyping);
  }
}
