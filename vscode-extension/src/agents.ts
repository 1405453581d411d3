/** Offers `toolgun mcp` to the editor's agent, and shows what agents do. */

import * as vscode from "vscode";
import type { Notifications } from "./protocol";

interface CursorApi {
  registerServer(config: {
    name: string;
    server: { command: string; args: string[]; env: Record<string, string> };
  }): void;
  unregisterServer(name: string): void;
}

const cursor = (vscode as { cursor?: { mcp?: CursorApi } }).cursor?.mcp;

/** A second registration would double every tool. */
async function isConfigured(folder: vscode.Uri): Promise<boolean> {
  const file = vscode.Uri.joinPath(folder, cursor ? ".cursor" : ".vscode", "mcp.json");
  return vscode.workspace.fs.readFile(file).then(
    (content) => /"toolgun"\s*:/.test(new TextDecoder().decode(content)),
    () => false,
  );
}

/** Agents get few of the editor's variables, and these decide which process they join. */
function environment(): Record<string, string> {
  const own = Object.entries(process.env).filter(([name]) => name.startsWith("TOOLGUN_"));
  return Object.fromEntries(own.map(([name, value = ""]) => [name, value]));
}

export class Agents implements vscode.Disposable {
  readonly activity = vscode.window.createOutputChannel("toolgun: Agent Activity");
  private registration: vscode.Disposable | undefined;

  /** Without a program or a folder, it only takes back the last offer. */
  async offer(program?: string, folder?: vscode.Uri): Promise<void> {
    this.registration?.dispose();
    this.registration = undefined;
    const mode = vscode.workspace.getConfiguration("toolgun").get<string>("mcp");
    if (!program || !folder || mode === "off" || (await isConfigured(folder))) return;
    const args = ["mcp", "--root", folder.fsPath, ...(mode === "readOnly" ? ["--read-only"] : [])];
    if (cursor) {
      const server = {
        command: program,
        args: [...args, "--toolsets", "core"],
        env: environment(),
      };
      cursor.registerServer({ name: "toolgun", server });
      this.registration = new vscode.Disposable(() => cursor.unregisterServer("toolgun"));
    } else if ("McpStdioServerDefinition" in vscode) {
      const definition = new vscode.McpStdioServerDefinition(
        "toolgun",
        program,
        args,
        environment(),
      );
      this.registration = vscode.lm.registerMcpServerDefinitionProvider("toolgun", {
        provideMcpServerDefinitions: () => [definition],
      });
    }
  }

  record(call: Notifications["toolgun/agentCall"]): void {
    this.activity.appendLine(
      `${new Date().toLocaleTimeString()}  ${call.client || "An agent"}: ${call.tool}`,
    );
    for (const [name, value] of Object.entries(call.arguments)) {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      this.activity.appendLine(`    ${name}: ${text.replace(/\r\n?|\n/g, "\n        ")}`);
    }
  }

  dispose(): void {
    this.registration?.dispose();
    this.activity.dispose();
  }
}
