/** Edits to an accepted suggestion, which land in their place even if the user has typed on. */

import * as vscode from "vscode";
import configuration from "../language/configuration.json";
import type { Replacement } from "./replacement";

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

/** Makes `edit` to what remains of each suggestion, unless `isDone` comes out true. */
async function amend(
  editor: vscode.TextEditor,
  accepted: Replacement[],
  isDone: Thenable<boolean>,
  edit: (
    builder: vscode.TextEditorEdit,
    first: vscode.Range,
    rest: vscode.Range[],
    old: string,
  ) => void,
): Promise<void> {
  const { document } = editor;
  const following = vscode.workspace.onDidChangeTextDocument((event) => {
    if (event.document === document) for (const it of accepted) it.follow(event.contentChanges);
  });
  const editAll = (builder: vscode.TextEditorEdit) => {
    for (const { isInPlace, old, remains } of accepted) {
      const [first, ...rest] = remains.map(
        ([from, to]) => new vscode.Range(document.positionAt(from), document.positionAt(to)),
      );
      if (isInPlace && first) edit(builder, first, rest, old);
    }
  };
  try {
    if (await isDone) return;
    // The editor refuses an edit whenever another key came first.
    for (let tried; tried !== document.version;) {
      tried = document.version;
      if (await editor.edit(editAll, { undoStopBefore: false, undoStopAfter: false })) return;
    }
  } finally {
    following.dispose();
  }
}

/** Puts back the word that was typed, and the new line that Enter should have made. */
export async function takeBack(editor: vscode.TextEditor, accepted: Replacement[]): Promise<void> {
  const { document } = editor;
  // Leaving a snippet would drop all cursors but one.
  const leaves = editor.selections.length === 1 && accepted.some(({ text }) => /\W/.test(text));
  // Waiting for this also lets a call's list open first, so that the edit closes it.
  const left = leaves ? vscode.commands.executeCommand("leaveSnippet") : Promise.resolve();
  const isDone = left.then(() => false);
  await amend(editor, accepted, isDone, (builder, first, rest, old) => {
    const before = document.lineAt(first.start).text.slice(0, first.start.character) + old;
    const after = document.lineAt(first.end).text.slice(first.end.character);
    builder.insert(first.start, `${old}\n${indentation(editor, before, after)}`);
    for (const span of [first, ...rest]) builder.delete(span);
  });
}

/** Adds a call's brackets to its name. Arguments that came first only need the opening one. */
export async function openCall(
  editor: vscode.TextEditor,
  accepted: Replacement[],
  brackets: string,
): Promise<boolean> {
  const inserted = editor.insertSnippet(new vscode.SnippetString(brackets));
  await amend(editor, accepted, inserted, (builder, name) => builder.insert(name.end, "("));
  return inserted;
}
