import { expect } from "@playwright/test";
import { samples } from "./data.js";
import { expectAccessible, islandsReady, open, test } from "./fixtures.js";

// A refused preview is a 400, which the browser reports.
test.use({ expectedErrors: /status of 400/ });

test("files are previewed, mapped, confirmed, and land on their page", async ({ page, server }) => {
  await open(page, `${server.url}/import`);
  await page.locator(".dropzone input").setInputFiles(server.file("shop.jsonl", samples));
  await expect(page.locator("#outcome")).toContainText("36 samples, with 108 changes");
  await expect(page.locator("#outcome table")).toContainText("<b>x</b>");
  expect(server.cli("list")).not.toContain("shop");
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await page.getByRole("link", { name: "Import a file" }).click();
  await islandsReady(page);

  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["id;table;attribute;old;new\r\nt0/1;order;note;;<b>x</b>\r\n"], "sheet.csv"));
    return transfer;
  });
  await page.locator(".dropzone").dispatchEvent("drop", { dataTransfer });
  await expect(page.locator("#outcome")).toContainText("Nothing was imported.");
  await page.locator("select[name='column.field']").selectOption("attribute");
  await expect(page.locator("#outcome")).toContainText("1 answered, 0 failed, 35 absent");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("sheet");
  await expect(page.locator(".finding")).toContainText("IoU 0.333");
});

test("nested JSON is mapped by the paths that the page offers", async ({ page, server }) => {
  const log = [{ on: "order", key: "state", diff: { from: "open", to: "held" } }];
  const episodes = ["a", "b"].map((id) => ({ id, turns: [{ log }, { log }] }));
  await open(page, `${server.url}/import`);
  await page.locator(".dropzone input").setInputFiles(server.file("episodes.jsonl", episodes));
  const outcome = page.locator("#outcome");
  for (const [column, path, answer] of [
    ["table", "on", 'no column for "field", "new"'],
    ["field", "key", 'no column for "new"'],
    ["new", "diff.to", "4 samples, with 4 changes"],
  ]) {
    await page.locator(`select[name='column.${column}']`).selectOption(`turns[].log[].${path}`);
    await expect(outcome).toContainText(answer ?? "");
  }
  await expect(outcome.locator("table")).toContainText("a/2");
});

test("a log with no list of actions is cut at its pauses", async ({ page, server }) => {
  const rows = ["00,ann", "04,guest", "08,ann"].map((row) => `task,r1,state,1,2,2026-03-04 10:00:${row}\n`);
  const log = `tablename,documentkey,fieldname,oldvalue,newvalue,sys_created_on,user\n${rows.join("")}`;
  await open(page, `${server.url}/import`);
  await page.locator(".dropzone input").setInputFiles({ name: "log.csv", mimeType: "text/csv", buffer: Buffer.from(log) });
  const outcome = page.locator("#outcome");
  await expect(outcome).toContainText('under "Audit log" give a pause');
  await page.getByText("Audit log", { exact: true }).click();
  await page.getByLabel("Users to ignore").fill("guest");
  await page.getByLabel("Cut after a pause of").fill("5s");
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(outcome).toContainText("2 samples, with 2 changes");
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await expect(page).toHaveURL(/\/b\/log/);
  await open(page, `${server.url}/b/log/samples`);
  await page.getByRole("link", { name: "20260304T100008Z" }).click();
  await expect(page.locator("main")).toContainText("Inferred from the first write: update_task(");
});
