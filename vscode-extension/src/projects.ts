/** Which folders and documents are GLua. All others are left alone. */

import * as vscode from "vscode";
import { isGameCode, isGamePath } from "./signs";

const MOST_PATHS = 2000;
const SAMPLE = 24;

function choice(uri: vscode.Uri): string | undefined {
  return vscode.workspace.getConfiguration("toolgun", uri).get("enable");
}

async function isGluaFolder(folder: vscode.WorkspaceFolder): Promise<boolean> {
  if (choice(folder.uri) !== "auto") return choice(folder.uri) === "on";
  const find = (glob: string) =>
    vscode.workspace.findFiles(
      new vscode.RelativePattern(folder, glob),
      "**/node_modules/**",
      MOST_PATHS,
    );
  const [settings, files] = await Promise.all([
    find("{toolgun.toml,.glualint.json,glualint.json}"),
    find("**/*.lua"),
  ]);
  if (settings.length > 0 || files.some((file) => isGamePath(file.path))) return true;
  files.sort((a, b) => a.path.localeCompare(b.path));
  const stride = Math.ceil(files.length / SAMPLE);
  const sample = files.filter((_, index) => index % stride === 0);
  const contents = await Promise.allSettled(
    sample.map(async (file) => vscode.workspace.fs.readFile(file)),
  );
  const hits = contents.filter(
    (it) => it.status === "fulfilled" && isGameCode(new TextDecoder().decode(it.value)),
  );
  return hits.length > 0 && hits.length >= sample.length / 4;
}

function hasSigns(document: vscode.TextDocument): boolean {
  return isGamePath(document.uri.path) || isGameCode(document.getText());
}

export class Projects {
  folders: vscode.WorkspaceFolder[] = [];
  /** Switched once only, so that the user can switch back. */
  private readonly switched = new WeakSet<vscode.TextDocument>();

  async detect(): Promise<void> {
    const all = vscode.workspace.workspaceFolders ?? [];
    const verdicts = await Promise.all(all.map(isGluaFolder));
    this.folders = all.filter((_, index) => verdicts[index]);
  }

  /** The language alone proves nothing: GLua Enhanced gives it to every Lua file. */
  includes(document: vscode.TextDocument): boolean {
    if (!["lua", "glua"].includes(document.languageId)) return false;
    const folder = vscode.workspace.getWorkspaceFolder(document.uri);
    if (folder) return this.folders.some((it) => it.uri.toString() === folder.uri.toString());
    if (choice(document.uri) !== "auto") return choice(document.uri) === "on";
    return document.languageId === "glua" || hasSigns(document);
  }

  /** Whether a second look at its folder may change the verdict. */
  isSurprise(document: vscode.TextDocument): boolean {
    return document.uri.path.endsWith(".lua") && !this.includes(document) && hasSigns(document);
  }

  claim(document: vscode.TextDocument): void {
    if (document.languageId !== "lua" || this.switched.has(document) || !this.includes(document))
      return;
    this.switched.add(document);
    void vscode.languages.setTextDocumentLanguage(document, "glua");
  }
}
