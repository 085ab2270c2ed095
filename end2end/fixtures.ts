import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { type Page, test as base, expect } from "@playwright/test";

export const root = path.join(import.meta.dirname, "..");
const target = path.resolve(root, process.env["CARGO_TARGET_DIR"] ?? "target");
export const binary = process.env["CASCADEBOARD_BINARY"] ?? path.join(target, "debug", "cascadeboard");

/** A running server on a database of its own. */
export interface Server {
  url: string;
  folder: string;
  /** Runs a command on the server's database, as another process would. */
  cli(...args: string[]): string;
  /** Writes JSON Lines into the folder, and gives the file's path. */
  file(name: string, records: object[]): string;
}

export const test = base.extend<{ server: Server; serveArgs: string[]; expectedErrors: RegExp | undefined }>({
  serveArgs: [[], { option: true }],
  expectedErrors: [undefined, { option: true }],

  server: async ({ serveArgs }, use) => {
    const folder = mkdtempSync(path.join(tmpdir(), "cascadeboard-"));
    const options = { cwd: folder, env: { ...process.env, CASCADEBOARD_LOG: "warn" } };
    const child = spawn(binary, ["serve", "--listen", "127.0.0.1:0", ...serveArgs], { ...options, stdio: ["ignore", "pipe", "inherit"] });
    const [greeting] = await once(child.stdout, "data");
    await use({
      url: String(greeting).match(/http\S+/)?.[0].replace(/\/$/, "") ?? "",
      folder,
      cli: (...args) => execFileSync(binary, args, { ...options, stdio: "pipe" }).toString(),
      file: (name, records) => {
        writeFileSync(path.join(folder, name), records.map((record) => JSON.stringify(record) + "\n").join(""));
        return path.join(folder, name);
      },
    });
    child.kill();
    await once(child, "exit");
    rmSync(folder, { recursive: true });
  },

  // Every test also asserts that the browser's console stays clean. Naming the server here makes it stop only after the
  // page has closed, which would otherwise go on polling it.
  page: async ({ page, expectedErrors, server: _server }, use) => {
    const errors: string[] = [];
    // Leptos only warns of an island that the wasm lacks. A panic in the wasm is a page error.
    page.on("console", (message) => (message.type() === "error" || message.text().includes("island")) && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    await use(page);
    const unexpected = errors.filter((error) => !expectedErrors?.test(error));
    await page.close();
    expect(unexpected).toEqual([]);
  },
});

export async function islandsReady(page: Page): Promise<void> {
  await expect(page.locator("html")).toHaveAttribute("data-islands", "ready");
}

export async function open(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await islandsReady(page);
}

export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.slice(0, 3).map(({ html }) => `${page.url()} ${id}: ${html}`))).toEqual([]);
}

/** A path in the data that developers keep beside the repository. Without it the test is skipped, unless it is required. */
export function shared(below: string): string {
  const found = path.join(root, "..", "shared", below);
  test.skip(!existsSync(found) && !process.env["CASCADEBOARD_REQUIRE_SHARED"], `it needs ../shared/${below}`);
  return found;
}
