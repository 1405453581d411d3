/** The commands that run an editor's code in the game. */

import * as vscode from "vscode";
import type { GameConsole } from "./console";
import { notify } from "./messages";
import type { Server } from "./server";

const REALMS = ["server", "client", "menu"];

function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("Open a GLua file first.");
  return editor;
}

/** Without a realm it uses the one at the cursor, and asks if there are several. */
export async function runSelection(
  server: Server,
  output: GameConsole,
  chosenRealm?: string,
): Promise<void> {
  const editor = activeEditor();
  const { document, selection } = editor;
  const code = selection.isEmpty
    ? document.lineAt(selection.start).text
    : document.getText(selection);
  if (!code.trim()) throw new Error("Select some code, or put the cursor on a line of it.");
  const realms = chosenRealm ? [chosenRealm] : await server.realms(editor);
  const realm =
    realms.length === 1
      ? realms[0]
      : await vscode.window.showQuickPick(realms.length > 0 ? realms : REALMS, {
          placeHolder: "Run in which realm?",
        });
  if (!realm) return;
  const lines = code.trim().split("\n");
  output.show(false);
  output.echo(`${realm}>`, `${lines[0] ?? ""}${lines.length > 1 ? " …" : ""}`);
  const place = document.uri.scheme === "file" && {
    uri: document.uri.toString(),
    line: selection.start.line,
  };
  output.reply(await server.command("run", { realm, code, printed: false, ...place }));
}

export async function reloadFile(server: Server, clicked?: vscode.Uri): Promise<void> {
  const uri = (clicked ?? activeEditor().document.uri).toString();
  const { ok, text } = await server.command("reload", { uri });
  // A notification shows one line, and the status bar already names the game.
  const outcome = text.replace(/^\[.*\]\n/, "");
  notify(ok ? `Reloaded ${outcome}` : outcome, !ok);
}
