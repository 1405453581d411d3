/** VS Code in a browser. tests/editors/test_vscode.py starts it, and sets the variables. */

import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { chromium, type Locator, type Page } from "playwright-core";

const SETTLE_MS = 400;

export function variable(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set. Run scripts/test --all.`);
  return value;
}

/** The editor draws spaces as no-break spaces. */
function loosely(text: string): RegExp {
  return new RegExp(text.replace(/[^\w ]/g, "\\$&").replaceAll(" ", "\\s"));
}

export class Workbench {
  private lagMs = 0;

  private constructor(
    readonly page: Page,
    private readonly context: TestContext,
  ) {}

  static async open(
    context: TestContext,
    query = `folder=${variable("FOLDER")}`,
  ): Promise<Workbench> {
    const browser = await chromium.launch({
      executablePath: variable("CHROMIUM"),
      args: [
        ...[
          "--disable-gpu",
          "--disable-quic",
          "--disable-background-networking",
          "--disable-component-update",
          "--disable-sync",
        ],
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    const page = await browser.newPage({ viewport: { width: 1000, height: 820 } });
    page.setDefaultTimeout(60_000);
    const workbench = new Workbench(page, context);
    context.after(async () => {
      await workbench.screenshot("end");
      await browser.close();
    });
    await page.goto(`${variable("CODE_URL")}/?${query}`);
    await workbench.see(".explorer-folders-view .monaco-list-row", "");
    return workbench;
  }

  find(selector: string, text: string): Locator {
    return this.page
      .locator(selector, { hasText: loosely(text) })
      .filter({ visible: true })
      .first();
  }

  async see(selector: string, text: string): Promise<void> {
    await this.find(selector, text).waitFor();
  }

  /** From now on the extension hears everything late, as on a busy machine or over SSH. */
  async lag(ms: number): Promise<void> {
    this.lagMs = ms;
    await this.page.evaluate(`{
      const { send } = WebSocket.prototype;
      WebSocket.prototype.send = function (data) { setTimeout(() => send.call(this, data), ${ms}); };
    }`);
  }

  async settled(): Promise<void> {
    await this.page.waitForTimeout(SETTLE_MS + 3 * this.lagMs);
  }

  /** Waits until the list of suggestions is at rest on a row. */
  async picked(label: string): Promise<void> {
    await this.settled();
    await this.see(".suggest-widget.visible .monaco-list-row.focused .label-name", label);
  }

  async pick(typed: string, row: string, options: { timeout?: number } = {}): Promise<void> {
    await this.page.locator(".quick-input-box input").fill(typed, options);
    await this.find(".quick-input-list .monaco-list-row", row).click(options);
  }

  /** A web view that is still loading takes the focus, which closes the palette. */
  private async fromPalette(typed: string, row: string): Promise<void> {
    await this.page.keyboard.press("F1");
    try {
      await this.pick(typed, row, { timeout: 10_000 });
    } catch {
      await this.page.keyboard.press("F1");
      await this.pick(typed, row);
    }
  }

  async command(title: string): Promise<void> {
    await this.fromPalette(`>${title}`, title);
  }

  async goTo(file: string, line = 1, column = 1): Promise<void> {
    await this.fromPalette(`${file}:${line}:${column}`, file);
    await this.editing(file);
    await this.see(".statusbar-item", `Ln ${line},`);
  }

  async editing(file: string): Promise<void> {
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
  }

  async focusConsole(): Promise<void> {
    await this.command("toolgun: Show Game Console");
    await this.page.locator(".terminal.xterm.focus").waitFor();
  }

  async screenshot(name: string): Promise<void> {
    const path = `${variable("SCREENSHOTS")}/${this.context.name}-${name}.png`;
    await this.page.screenshot({ path, animations: "disabled" });
  }
}
