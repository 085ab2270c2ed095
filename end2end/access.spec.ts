import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { userInfo } from "node:os";
import path from "node:path";
import { type Page, expect } from "@playwright/test";
import { type Server, expectAccessible, islandsReady, open, test as base } from "./fixtures.js";

const record = (id: string, field: string) => ({ id, changes: [{ table: "user", field, old: "0", new: "1" }] });

function stock(server: Server): void {
  server.cli("import", "benchmark", server.file("b.jsonl", [record("s1", "active"), record("s2", "name")]));
  for (const name of ["shown", "withheld"]) {
    server.cli("import", "run", server.file(`${name}.jsonl`, [record("s1", "active"), record("s2", name)]), "--benchmark", "b");
  }
}

async function signIn(page: Page, server: Server, role: string): Promise<void> {
  await page.getByLabel("Token").fill(server.cli("token", "create", `a ${role}`, "--role", role).trim());
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
}

async function lock(server: Server): Promise<void> {
  server.cli("token", "create", "first");
  await expect.poll(async () => (await fetch(server.url)).status).toBe(401);
}

async function freePort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

/** `proxied` is the address of an nginx that is set up as docs/server.md says. */
const test = base.extend<{ proxied: string; stripsBase: boolean }>({
  stripsBase: [false, { option: true }],
  proxied: async ({ server, stripsBase }, use) => {
    const nginx = execSync("command -v nginx || command -v /usr/sbin/nginx || true").toString().trim();
    base.skip(!nginx, "it needs nginx");
    const [port, config] = [await freePort(), path.join(server.folder, "nginx.conf")];
    const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
    writeFileSync(
      config,
      `daemon off; pid nginx.pid; ${userInfo().uid === 0 ? "user root;" : ""} events {}
      http {
        access_log off; ${scratch.join(" ")}
        server {
          listen 127.0.0.1:${port};
          location /tools/board/ {
            proxy_pass ${new URL(server.url).origin}${stripsBase ? "/" : ""};
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-For $remote_addr;
            proxy_set_header X-Forwarded-Proto $scheme;
            proxy_request_buffering off;
            proxy_read_timeout 1h;
            client_max_body_size 0;
          }
          location / { return 404; }
        }
      }`,
    );
    const child = spawn(nginx, ["-p", server.folder, "-e", "stderr", "-c", config], { stdio: "inherit" });
    const url = `http://127.0.0.1:${port}/tools/board`;
    await expect.poll(() => fetch(`${url}/healthz`).then(({ status }) => status, () => 0)).toBe(200);
    await use(url);
    child.kill();
    await once(child, "exit");
  },
});

test.use({ expectedErrors: /status of 401/ });

test.describe("with scripts off", () => {
  test.use({ javaScriptEnabled: false });

  test("an admin signs in, shares one run, and revokes the link", async ({ page, server, browser }) => {
    stock(server);
    await lock(server);
    await page.goto(`${server.url}/b/b?run=shown`);
    await signIn(page, server, "admin");
    await page.locator("#share summary").click();
    await page.getByRole("button", { name: "Make a share link" }).click();
    const link = await page.locator("#new-share code").innerText();

    const reviewer = await (await browser.newContext({ javaScriptEnabled: false })).newPage();
    await reviewer.goto(link);
    expect(reviewer.url()).not.toContain("cbs_");
    await reviewer.getByRole("link", { name: "Runs", exact: true }).click();
    await expect(reviewer.getByRole("link", { name: "shown" })).toBeVisible();
    expect(await reviewer.content()).not.toContain("withheld");

    await page.getByRole("button", { name: "Revoke" }).click();
    await expect(page.getByText("revoked")).toBeVisible();
    await reviewer.reload();
    await expect(reviewer.getByRole("heading", { name: "No longer shared" })).toBeVisible();
    await reviewer.context().close();
  });
});

test("a link to a run shows what it shares, is made once, and clears its holder's tab when revoked", async ({ page, server, browser }) => {
  stock(server);
  await lock(server);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(`${server.url}/b/b/runs/shown`);
  await signIn(page, server, "admin");
  await page.locator("#share summary").click();
  await expect(page.locator("#shared-runs li")).toHaveText(["shown"]);
  await page.locator("#share").getByLabel("Name").fill("For the vendor");
  await page.getByRole("button", { name: "Make a share link" }).click();
  const link = await page.locator("#new-share code").innerText();
  await page.reload();
  await islandsReady(page);
  await expect(page.locator("#shares article strong")).toHaveText(["For the vendor"]);
  await page.getByRole("button", { name: "Copy" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(link);

  const guest = await (await browser.newContext()).newPage();
  await open(guest, link);
  await guest.getByRole("link", { name: "Samples", exact: true }).click();
  // An open panel holds back a live update, and must not hold back this.
  await guest.locator("details.popover summary").first().click();
  await page.getByRole("button", { name: "Revoke" }).click();
  await expect(guest.getByText("this share link was revoked.")).toBeVisible();
  await guest.waitForLoadState();
  await guest.goBack();
  await expect(guest.getByRole("heading", { name: "No longer shared" })).toBeVisible();
  await guest.context().close();
});

test("after a sign-out neither Back nor another tab shows the data", async ({ page, server }) => {
  stock(server);
  await lock(server);
  await page.goto(`${server.url}/b/b`);
  await signIn(page, server, "read");
  const other = await page.context().newPage();
  await open(other, `${server.url}/b/b/runs`);
  await page.getByRole("button", { name: "Sign out" }).click();
  // The browser has no history to give while it is between two documents.
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await page.waitForLoadState();
  await page.goBack();
  for (const tab of [page, other]) {
    await expect(tab.getByRole("heading", { name: "Sign in" })).toBeVisible();
    await expect(tab.locator("html")).not.toContainText("withheld");
  }
  await other.close();
});

test("a reader is offered nothing that would be refused", async ({ page, server }) => {
  stock(server);
  await lock(server);
  await page.goto(`${server.url}/b/b/runs/shown`);
  await expectAccessible(page);
  await signIn(page, server, "read");
  await expect(page.locator("main form[method=post]")).toHaveText(["Copy link"]);
  await expect(page.getByRole("link", { name: "Import" })).toHaveCount(0);
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
});

test("the API reference leads from a route to its types", async ({ page, server }) => {
  await open(page, `${server.url}/api`);
  await page.getByText("Who is best, and is the gap real?").click();
  await page.locator("#leaderboard").getByRole("link", { name: "Leaderboard" }).click();
  await expect(page.locator("#type-LeaderboardPage")).toBeVisible();
  await expectAccessible(page);
});

for (const stripsBase of [false, true]) {
  test.describe(`behind an nginx that ${stripsBase ? "strips" : "passes on"} the base path`, () => {
    test.use({ serveArgs: ["--base-path", "/tools/board"], stripsBase });

    test("assets, islands, redirects and commands work", async ({ page, server, proxied }) => {
      const strays: string[] = [];
      page.on("request", (request) => request.url().startsWith(proxied) || strays.push(request.url()));
      stock(server);
      const uploaded = server.cli("import", "run", server.file("sent.jsonl", [record("s2", "name")]), "--benchmark", "b", "--server", proxied);
      expect(uploaded).toContain(`${proxied}/b/b/runs/`);
      await lock(server);
      await page.goto(`${proxied}/b/b`);
      await signIn(page, server, "write");
      await expect(page).toHaveURL(`${proxied}/b/b`);
      await islandsReady(page);

      server.cli("import", "run", server.file("latecomer.jsonl", [record("s1", "other")]), "--benchmark", "b");
      await page.getByRole("link", { name: "latecomer" }).first().click();
      await page.getByLabel("Note", { exact: true }).fill("seen through nginx");
      await page.getByLabel("Your name").fill("me");
      await page.getByRole("button", { name: "Add note" }).click();
      await expect(page.locator(".note")).toContainText("seen through nginx");

      await islandsReady(page);
      await page.getByRole("button", { name: "Copy link" }).click();
      await expect(page.locator("#toast")).toHaveText("Link copied");
      await open(page, await page.evaluate(() => navigator.clipboard.readText()));
      expect(page.url()).toContain(`${proxied}/b/b/runs/`);
      expect(strays).toEqual([]);
    });
  });
}
