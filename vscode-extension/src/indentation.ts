/** The editor outdents a line at `end`. This takes that back when the word goes on, as `endpos`. */

import * as vscode from "vscode";

const CLOSER = /^\s*(?:end|else|until)$/;
const LONGER_NAME = /^\s*(?!elsei?f?\b)(?:end|else|until)\w/;

export class Indentation {
  private outdented: { document: vscode.TextDocument; line: number } | undefined;

  /** For Enter: accepting `end` looks like an outdent, but the next letter is for a new line. */
  forget(): void {
    this.outdented = undefined;
  }

  follow({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const [change, ...others] = contentChanges;
    if (!change || document !== vscode.window.activeTextEditor?.document) return;
    const { outdented } = this;
    this.outdented = undefined;
    if (document.languageId !== "glua" || reason !== undefined || others.length > 0) return;
    const { range, rangeLength, text } = change;
    const { line, character } = range.start;
    // One edit replaces the line's start with less indentation and one more letter.
    if (character === 0 && CLOSER.test(text) && rangeLength >= text.length)
      this.outdented = { document, line };
    else if (outdented?.document === document && outdented.line === line && /^\w$/.test(text)) {
      // A command, since an edit is refused whenever another key comes first.
      if (LONGER_NAME.test(document.lineAt(line).text))
        void vscode.commands.executeCommand("editor.action.indentLines");
      else this.outdented = outdented;
    }
  }
}
