import { expect } from "@playwright/test";
import { importShop, predictions } from "./data.js";
import { type Server, expectAccessible, islandsReady, open, test } from "./fixtures.js";

function logEpoch(server: Server, epoch: number): void {
  const checkpoint = (recipe: string, seed: number) => {
    const name = `${recipe}-s${seed}-e${epoch}`;
    const skill = 2 * epoch + seed + (recipe === "B" ? 4 : 0);
    const lines = predictions(({ step, trajectory }) => ((Number(trajectory.slice(1)) + step) % 16 < skill ? 3 : 1), 1);
    return server.file(`${name}.jsonl`, [{ run: { name, tags: { recipe, seed, epoch } } }, ...lines]);
  };
  server.cli("import", "run", "--benchmark", "shop", ...["A", "B"].flatMap((recipe) => [1, 2, 3].map((seed) => checkpoint(recipe, seed))));
}

test.beforeEach(({ server }) => {
  importShop(server);
  server.cli("delete", "runs", "--benchmark", "shop", "--all", "--yes");
  [1, 2].forEach((epoch) => logEpoch(server, epoch));
});

test("a curve grows as checkpoints arrive, and leads to a test of its recipes", async ({ page, server }) => {
  await open(page, `${server.url}/b/shop/curves`);
  await expect(page.locator(".finding")).toContainText("B ends highest of 2 curves");
  logEpoch(server, 3);
  await expect(page.locator(".finding")).toContainText("at epoch 3");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Test one group against another" }).click();
  await islandsReady(page);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("B against A, by recipe");
  await expectAccessible(page);
  await page.locator("#comparison").getByRole("link", { name: "LaTeX" }).click();
  await expect(page.getByRole("status")).toHaveText("Copied as LaTeX");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain("Metric & Base & Candidate & Difference & p");
});

test("the listed runs are tagged, archived and deleted together", async ({ page, server }) => {
  await open(page, `${server.url}/b/shop/runs?run_tag=epoch:1`);
  await page.getByLabel("Tag, as name=value").fill("stage=early");
  await page.getByRole("button", { name: "Tag all" }).click();
  await expect(page.getByRole("cell", { name: "stage:early" })).toHaveCount(6);
  await page.getByRole("button", { name: "Archive all" }).click();
  await expect(page.getByRole("button", { name: "Bring all back" })).toBeVisible();
  await page.getByRole("link", { name: "Delete all…" }).click();
  await expect(page.locator("#delete li")).toHaveCount(6);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Delete 6 runs" }).click();
  await expect(page.locator(".finding")).toHaveText("6 runs, of which none is archived.");
});
