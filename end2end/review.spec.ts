import { readdirSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { expectAccessible, islandsReady, open, shared, test } from "./fixtures.js";

test("a whole review of the real data", async ({ page, server, browser }) => {
  const wow = shared("wow");
  const runs = readdirSync(path.join(wow, "predictions")).map((run) => path.join(wow, "predictions", run));
  server.cli("import", "benchmark", path.join(wow, "trajectories"), "--name", "wow");
  server.cli("import", "run", ...runs, "--benchmark", "wow");
  const finding = page.locator(".finding");
  const tab = async (name: string) => {
    await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();
    await islandsReady(page);
  };
  const copied = async (done: string) => {
    await expect(page.getByRole("status")).toHaveText(done);
    return page.evaluate(() => navigator.clipboard.readText());
  };

  await test.step("who is best, and is the score worth anything?", async () => {
    await open(page, `${server.url}/b/wow`);
    await expect(finding).toContainText("no clear difference from claude-sonnet-4.5 and gpt-5");
    await expect(page.getByText("claude-sonnet-4 failed on 111 of its 171 samples")).toBeVisible();
    await page.getByText("Settings", { exact: true }).click();
    await page.getByLabel("Reference lines").check();
    await expect(page.getByRole("link", { name: "Remove reference lines" })).toBeAttached();
    await page.keyboard.press("Escape");
    await expect(page.getByRole("row", { name: /lookup/ })).toContainText("0.405");
    await page.locator("#leaderboard").getByRole("link", { name: "Markdown" }).click();
    expect(await copied("Copied as Markdown")).toContain("| 1 | 1 to 3 | gemini-2.5-pro | 0.353");
  });

  await test.step("is the gap real, and where is it?", async () => {
    await tab("Compare");
    await page.getByRole("combobox", { name: "Base" }).selectOption({ label: "gpt-5" });
    await expect(finding).toContainText("no clear difference in IoU between gemini-2.5-pro and gpt-5");
    await page.locator("#regressions tbody a").first().click();
    await expect(page.locator("header.diff-row h2")).toHaveText(["Audit log", "gpt-5", "gemini-2.5-pro"]);
    await expectAccessible(page);
  });

  await test.step("leave a note, and link to one row", async () => {
    await page.getByRole("textbox", { name: "Note" }).fill("The log has a background write.");
    await page.getByLabel("Labels").fill("noise");
    await page.getByLabel("Your name").fill("reviewer");
    await page.getByRole("button", { name: "Add note" }).click();
    await expect(page.locator(".note")).toContainText("reviewer");
    await islandsReady(page);
    await page.locator("a.field-name").first().click();
    await page.getByRole("button", { name: "Copy link" }).click();
    const other = await (await browser.newContext()).newPage();
    await other.goto(await copied("Link copied"));
    await expect(other.locator(".diff-row:target")).toBeVisible();
    await page.locator(".note").getByRole("link", { name: "noise" }).click();
    await expect(finding).toContainText("1 sample,");
    await page.getByRole("link", { name: "Remove label: noise" }).click();
  });

  await test.step("why does it fail?", async () => {
    await tab("Failures");
    await page.getByRole("link", { name: "gpt-5, missed table: 1,047 fields" }).click();
    await page.locator("#tables tbody a").first().click();
    await page.locator("#fields tbody a").first().click();
    await expect(finding).toContainText("worst first (IoU of gpt-5)");
  });

  await test.step("does the noise matter?", async () => {
    await tab("Data checks");
    await expect(finding).toContainText("sys_user.last_login_time looks like noise, and is in 77");
    await tab("Ignore fields");
    await page.getByRole("textbox", { name: "Ignore" }).fill("typed_*");
    await page.getByRole("button", { name: "Ignore sys_user.last_login_time" }).click();
    await expect(page.getByRole("textbox", { name: "Ignore" })).toHaveValue("typed_*\nsys_user.last_login_time");
    await expect(finding).toContainText("the rank changes for 2 runs");
    await page.getByRole("textbox", { name: "Name" }).fill("quiet");
    await page.getByRole("button", { name: "Save profile" }).click();
    await expect(page.getByRole("link", { name: "Remove scoring profile: quiet" })).toBeVisible();
  });

  await test.step("archive the broken run, and write the report", async () => {
    await tab("Runs");
    await page.getByRole("row", { name: "anthropic/claude-sonnet-4 " }).last().getByRole("button", { name: "Archive" }).click();
    await expect(finding).toHaveText("4 runs, of which 1 is archived.");
    server.cli("report", "--benchmark", "wow", "--profile", "quiet", "--out", "report.html");
    await page.goto(pathToFileURL(path.join(server.folder, "report.html")).href);
    await expect(page.locator("#leaderboard tbody tr")).toHaveCount(3);
    await expect(page.locator(".diff")).toHaveCount(5);
  });
});
