/** Puts the parts together. */

import * as vscode from "vscode";
import { addonView } from "./addon-view";
import { Agents } from "./agents";
import { Completion } from "./completion";
import { GameConsole } from "./console";
import { debugging } from "./debugging";
import { EntitiesView } from "./entities-view";
import { Indentation } from "./indentation";
import { Lifecycle } from "./lifecycle";
import { reloadFile, runSelection } from "./live";
import { materialHovers } from "./materials";
import { showError } from "./messages";
import { Program, runInTerminal } from "./program";
import { Projects } from "./projects";
import { create } from "./scaffolding";
import { Server } from "./server";
import { MENU_COMMAND, Status } from "./status";
import { Tests } from "./tests";
import { Wiki } from "./wiki";
import { OPEN_COMMAND } from "./wiki-page";

type Handlers = Record<string, (argument: never) => unknown>;

async function showMenu(context: vscode.ExtensionContext): Promise<void> {
  const manifest = context.extension.packageJSON as {
    contributes: { commands: { command: string; title: string }[] };
  };
  const commands = manifest.contributes.commands.filter(
    ({ command }) => !/wikiBack|installProgram|refreshEntities/.test(command),
  );
  const chosen = await vscode.window.showQuickPick(
    commands.map((it) => ({ ...it, label: it.title })),
  );
  if (chosen) await vscode.commands.executeCommand(chosen.command);
}

function register(handlers: Handlers, before?: () => Promise<void>): vscode.Disposable[] {
  return Object.entries(handlers).map(([name, handler]) =>
    vscode.commands.registerCommand(name, async (argument: never) => {
      try {
        if (!vscode.workspace.isTrusted)
          throw new Error("toolgun runs only in a trusted workspace.");
        await before?.();
        await handler(argument);
      } catch (error) {
        showError(error);
      }
    }),
  );
}

export function activate(context: vscode.ExtensionContext): void {
  const projects = new Projects();
  const program = new Program(context);
  const agents = new Agents();
  const status = new Status((editor) => server.realms(editor));
  const output = new GameConsole((cmd) => server.call("console_exec", { cmd }));
  const completion = new Completion();
  const server: Server = new Server(projects, completion, {
    "toolgun/status": ({ games }) => {
      status.setGames(games);
      entities.setGames(games);
    },
    "toolgun/testResult": (result) => tests.receive(result),
    "toolgun/console": (batch) => output.receive(batch),
    "toolgun/agentCall": (call) => agents.record(call),
  });
  const entities: EntitiesView = new EntitiesView(server);
  const tests: Tests = new Tests(server, () => status.games);
  const wiki = new Wiki(server, vscode.Uri.joinPath(context.extensionUri, "media"));
  const indentation = new Indentation();
  const lifecycle = new Lifecycle({ projects, program, server, status, agents });

  function installed(): string {
    const found = program.find();
    if (!found) throw new Error("First run the command “toolgun: Install the toolgun Program”.");
    return found;
  }

  function inTerminal(subcommand: string): Promise<void> {
    return runInTerminal(installed(), subcommand);
  }

  context.subscriptions.push(
    status,
    agents,
    entities,
    tests,
    ...addonView(server),
    { dispose: () => server.stop() },
    ...register({
      [MENU_COMMAND]: () => showMenu(context),
      "toolgun.showAgentActivity": () => agents.activity.show(true),
      "toolgun.installIntoGame": () => inTerminal("install"),
      "toolgun.refreshEntities": () => entities.refresh(),
      "toolgun.doctor": () => inTerminal("doctor"),
      "toolgun.installProgram": () => lifecycle.restart(() => program.install()),
      "toolgun.restart": () => lifecycle.restart(),
    }),
    ...register(
      {
        "toolgun.runHere": () => runSelection(server, output),
        "toolgun.runOnServer": () => runSelection(server, output, "server"),
        "toolgun.runOnClient": () => runSelection(server, output, "client"),
        "toolgun.runInMenu": () => runSelection(server, output, "menu"),
        "toolgun.reloadFile": (uri?: vscode.Uri) => reloadFile(server, uri),
        "toolgun.create": (uri?: vscode.Uri) => create(server, uri).then(() => lifecycle.detect()),
        "toolgun.showConsole": () => output.show(true),
        "toolgun.searchWiki": () => wiki.search(),
        "toolgun.wikiBack": () => wiki.back(),
        [OPEN_COMMAND]: (name: string) => wiki.open(name),
      },
      () => lifecycle.want(),
    ),
    ...debugging({
      program: () => lifecycle.want().then(installed),
      root: () => projects.folders.find(({ uri }) => uri.scheme === "file"),
      games: () => status.games,
    }),
    vscode.commands.registerCommand("toolgun.enter", () => {
      indentation.forget();
      return completion.entered();
    }),
    vscode.commands.registerCommand("toolgun.openCall", completion.openCall.bind(completion)),
    vscode.languages.registerHoverProvider("glua", materialHovers(server)),
    vscode.window.registerTerminalLinkProvider(output),
    vscode.window.onDidChangeActiveTextEditor(() => status.followCursor()),
    vscode.window.onDidChangeTextEditorSelection(() => status.followCursor()),
    vscode.workspace.onDidOpenTextDocument(() => status.followCursor()),
    vscode.languages.onDidChangeDiagnostics(() => status.followCursor()),
    vscode.workspace.onDidOpenTextDocument((document) => lifecycle.notice(document)),
    vscode.workspace.onDidChangeTextDocument((change) => indentation.follow(change)),
    vscode.workspace.onDidChangeTextDocument((change) => completion.follow(change)),
    vscode.workspace.onDidSaveTextDocument((document) => lifecycle.notice(document)),
    vscode.workspace.onDidChangeWorkspaceFolders(() => lifecycle.detect()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => lifecycle.detect()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      const names = ["toolgun.path", "toolgun.enable", "toolgun.mcp"];
      if (names.some((name) => change.affectsConfiguration(name))) void lifecycle.restart();
    }),
  );
  void lifecycle.detect();
}
