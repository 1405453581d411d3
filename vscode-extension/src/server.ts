/** The connection to `toolgun lsp`. */

import * as vscode from "vscode";
import {
  ExecuteCommandRequest,
  type InitializeParams,
  LanguageClient,
  type LanguageClientOptions,
  MessageType,
  ShowMessageNotification,
  State,
} from "vscode-languageclient/node";
import type { Completion } from "./completion";
import { notify } from "./messages";
import { NEUTRAL_FOLDER } from "./program";
import type { Projects } from "./projects";
import type { Notifications, Reply } from "./protocol";

type Listeners = { [Method in keyof Notifications]: (params: Notifications[Method]) => void };

/** Names only the GLua folders to the server, which analyses all that it is given. */
class Client extends LanguageClient {
  constructor(
    program: string,
    private readonly folders: vscode.WorkspaceFolder[],
    options: LanguageClientOptions,
  ) {
    super(
      "toolgun",
      "toolgun",
      { command: program, args: ["lsp"], options: { cwd: NEUTRAL_FOLDER } },
      options,
    );
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    const workspaceFolders = this.folders.map(({ uri, name }) => ({ uri: uri.toString(), name }));
    Object.assign(params, {
      workspaceFolders,
      rootUri: workspaceFolders[0]?.uri ?? null,
      rootPath: null,
    });
  }
}

export class Server {
  private client: Client | undefined;
  private readonly log = vscode.window.createOutputChannel("toolgun", { log: true });
  private readonly stateChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;

  constructor(
    private readonly projects: Projects,
    private readonly completion: Completion,
    private readonly listeners: Listeners,
  ) {}

  /** `onRunning` hears when the connection is lost, and when it is back. */
  async start(program: string, onRunning: (isRunning: boolean) => void): Promise<void> {
    const folders = this.projects.folders.filter(({ uri }) => uri.scheme === "file");
    const client = new Client(program, folders, {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "glua" })),
      initializationOptions: { toolgun: { live: true } },
      outputChannel: this.log,
      middleware: {
        didOpen: async (document, next) => {
          if (this.projects.includes(document)) await next(document);
        },
        provideCompletionItem: this.completion.provide,
        // The extension restarts the server instead, if the GLua folders changed.
        workspace: { didChangeWorkspaceFolders: () => Promise.resolve() },
      },
    });
    for (const [method, listener] of Object.entries(this.listeners))
      client.onNotification(method, listener);
    client.onNotification(ShowMessageNotification.type, ({ message, type }) =>
      notify(message, type === MessageType.Error),
    );
    client.onDidChangeState(({ newState }) => {
      if (this.client !== client) return;
      if (newState !== State.Running) this.listeners["toolgun/status"]({ games: [] });
      onRunning(newState === State.Running);
      this.announceState();
    });
    await client.start();
    this.client = client;
    this.announceState();
  }

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  private announceState(): void {
    void vscode.commands.executeCommand("setContext", "toolgun.isRunning", this.isRunning);
    this.stateChanged.fire();
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.listeners["toolgun/status"]({ games: [] });
    this.announceState();
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  async request<T>(method: string, params = {}, token?: vscode.CancellationToken): Promise<T> {
    if (!this.client?.isRunning())
      throw new Error("toolgun is not running. Try the command “toolgun: Restart”.");
    // An undefined token would be sent as a second parameter.
    return token
      ? this.client.sendRequest<T>(method, params, token)
      : this.client.sendRequest<T>(method, params);
  }

  command(name: "run" | "reload" | "call" | "new", argument: object): Promise<Reply> {
    const params = { command: `toolgun.${name}`, arguments: [argument] };
    return this.request(ExecuteCommandRequest.method, params);
  }

  call(tool: string, args: object): Promise<Reply> {
    return this.command("call", { tool, arguments: args });
  }

  /** A PNG file in Base64, if there is such a material. */
  async material(document: vscode.TextDocument, name: string): Promise<string | undefined> {
    if (!this.client?.isRunning() || !this.projects.includes(document)) return undefined;
    const textDocument = this.client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    const answer = await this.client.sendRequest<{ png: string } | null>("toolgun/material", {
      textDocument,
      name,
    });
    return answer?.png;
  }

  /** Empty when unknown. */
  async realms({ document, selection }: vscode.TextEditor): Promise<string[]> {
    if (!this.client?.isRunning() || !this.projects.includes(document)) return [];
    const answer = await this.client.sendRequest<{ realms: string[] } | null>(
      "toolgun/realm",
      this.client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.start),
    );
    return answer?.realms ?? [];
  }
}
