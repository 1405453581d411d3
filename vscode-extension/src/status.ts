/** The status bar item: the game, and the realm at the cursor. */

import * as vscode from "vscode";
import type { Game } from "./protocol";

const PAUSE_MS = 100;
export const MENU_COMMAND = "toolgun.showMenu";

export interface Problem {
  text: string;
  command: string;
}

function describe(game: Game): string {
  return `${game.map || "main menu"}${game.standin ? " (stand-in)" : ""}`;
}

export class Status implements vscode.Disposable {
  games: Game[] = [];
  private realms: string[] = [];
  private problem: Problem | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly item = vscode.window.createStatusBarItem(
    "status",
    vscode.StatusBarAlignment.Left,
  );

  constructor(private readonly realmsAt: (editor: vscode.TextEditor) => Promise<string[]>) {
    this.item.name = "toolgun";
  }

  setState(isVisible: boolean, problem?: Problem): void {
    this.problem = problem;
    this.draw();
    if (isVisible) this.item.show();
    else this.item.hide();
    this.followCursor();
  }

  setGames(games: Game[]): void {
    this.games = games;
    void vscode.commands.executeCommand("setContext", "toolgun.hasGame", games.length > 0);
    this.draw();
  }

  followCursor(): void {
    clearTimeout(this.timer);
    const timer = setTimeout(() => void this.readRealms(timer), PAUSE_MS);
    this.timer = timer;
  }

  private async readRealms(timer: NodeJS.Timeout): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const realms = editor ? await this.realmsAt(editor).catch(() => []) : [];
    if (timer !== this.timer) return;
    this.realms = realms;
    this.draw();
  }

  private draw(): void {
    this.item.command = this.problem?.command ?? MENU_COMMAND;
    if (this.problem) {
      this.item.text = `$(warning) toolgun: ${this.problem.text}`;
      this.item.tooltip = undefined;
      return;
    }
    const [first, ...others] = this.games;
    const game = first
      ? `$(game) ${describe(first)}${others.length > 0 ? ` +${others.length}` : ""}`
      : "$(debug-disconnect) No game";
    const realm = [...this.realms].sort().join(", ").replace("client, server", "shared");
    this.item.text = realm ? `${game} · ${realm}` : game;
    this.item.tooltip =
      this.games.map((it) => `${it.id}: ${describe(it)}; ${it.realms.join(", ")}`).join("\n") ||
      "Install toolgun into the game, then start the game with -mcp.";
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.item.dispose();
  }
}
