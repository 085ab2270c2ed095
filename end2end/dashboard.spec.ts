import { expect } from "@playwright/test";
import { AWKWARD_RUN, importShop } from "./data.js";
import { expectAccessible, islandsReady, open, test } from "./fixtures.js";

const PAGES = ["", "shift", "tiers", "horizon", "slices", "samples", "diff", "compare", "failures", "gains", "labels", "notes", "reviews", "cost", "profile", "runs", "runs/steady", "health"];

test("an open page learns of an import by another process", async ({ page, server }) => {
  await open(page, server.url);
  await expect(page.getByText("Nothing has been imported yet.")).toBeVisible();
  importShop(server);
  await expect(page.getByText("1 benchmark with 2 runs.")).toBeVisible();
  await page.getByRole("link", { name: "shop", exact: true }).click();
  await page.locator("#leaderboard").getByRole("link", { name: AWKWARD_RUN }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(AWKWARD_RUN);
});

for (const [chart, mark, count] of [
  ["shift", `${AWKWARD_RUN} on shift: 0.333`, 18],
  ["tiers", `${AWKWARD_RUN}, tier 2: 0.500`, 36],
  ["horizon", `${AWKWARD_RUN} at step 1: 0.667`, 12],
] as const) {
  test(`a mark of the ${chart} chart has a tooltip and leads to a diff`, async ({ page, server }) => {
    importShop(server);
    await open(page, `${server.url}/b/shop/${chart}`);
    await page.locator(`#${chart}-chart`).getByRole("link", { name: mark }).hover();
    await expect(page.locator("#tooltip .row.font-semibold")).toContainText(AWKWARD_RUN + mark.slice(-5));
    await page.locator(`#${chart}-chart`).getByRole("link", { name: mark }).click();
    await expect(page.locator(".finding")).toContainText(`${count} samples, worst first (IoU`);
    await page.locator("#samples tbody a").first().click();
    await expect(page.locator(".finding")).toHaveText(`${AWKWARD_RUN} has IoU 0.333: 1 of 3 fields.`);
    await expect(page.locator("#row-0")).toContainText("empty → <b>x</b>");
    await expect(page.getByText("rule “Release stock”")).toBeVisible();
  });
}

test("keys step through the filtered list and along the trajectory", async ({ page, server }) => {
  importShop(server);
  await open(page, `${server.url}/b/shop/samples?sort=id&step=2`);
  await page.keyboard.press("/");
  await page.keyboard.type("t1");
  await expect(page.locator(".finding")).toContainText("3 samples");
  await expect(page.getByRole("searchbox")).toBeFocused();
  await page.getByRole("link", { name: "t1/2" }).click();
  await islandsReady(page);

  const title = page.getByRole("heading", { level: 1 });
  await page.keyboard.type("jj");
  await expect(title).toHaveText("t11/2 · step 2 of 3");
  await page.keyboard.type("k]");
  await expect(title).toHaveText("t10/3 · step 3 of 3");
  await page.goBack();
  await expect(title).toHaveText("t10/2 · step 2 of 3");

  await page.getByText("Switch or add a run").click();
  await page.getByRole("link", { name: `Add ${AWKWARD_RUN}` }).click();
  await expect(page.locator("header.diff-row h2")).toHaveText(["Audit log", "steady", AWKWARD_RUN]);
});

test("a copied link opens the same view for someone else, also after more runs arrive", async ({ page, server, browser }) => {
  importShop(server);
  await open(page, `${server.url}/b/shop`);
  await page.getByLabel("Metric").selectOption("strict");
  await expect(page).toHaveURL(/\/b\/shop\?metric=strict$/);
  await page.getByText("Filter samples").click();
  await page.getByLabel("shift", { exact: true }).check();
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.locator("#leaderboard")).toContainText("18 samples");
  const shown = await page.locator("#leaderboard tbody").innerText();
  await page.getByRole("button", { name: "Copy link" }).click();
  await expect(page.getByRole("status")).toHaveText("Link copied");
  const link = await page.evaluate(() => navigator.clipboard.readText());

  server.cli("import", "run", "steady.jsonl", "--benchmark", "shop", "--name", "later");
  await expect(page.locator("#leaderboard tbody tr")).toHaveCount(3);
  const other = await (await browser.newContext()).newPage();
  await other.goto(link);
  expect(await other.locator("#leaderboard tbody").innerText()).toBe(shown);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in ${colorScheme}, and every page fits a phone`, async ({ page, server }) => {
    importShop(server);
    await page.emulateMedia({ colorScheme });
    for (const address of ["/", "/import", ...PAGES.map((name) => `/b/shop/${name}`)]) {
      await page.setViewportSize({ width: 1360, height: 900 });
      await open(page, server.url + address);
      await expectAccessible(page);
      await page.setViewportSize({ width: 390, height: 800 });
      expect(await page.evaluate(() => document.documentElement.scrollWidth), address).toBe(390);
    }
  });
}

test.describe("with scripts off", () => {
  test.use({ javaScriptEnabled: false });

  test("forms and links still work", async ({ page, server }) => {
    importShop(server);
    // The server takes a moment to notice another process's runs, and without a script the page does not follow.
    await expect(async () => {
      await page.goto(`${server.url}/b/shop`);
      await expect(page.getByText("All 2 runs")).toBeVisible({ timeout: 500 });
    }).toPass();
    await page.getByLabel("Metric").selectOption("strict");
    await page.getByRole("button", { name: "Apply" }).click();
    await expect(page.locator(".finding")).toContainText("Strict IoU");
    await page.getByRole("link", { name: "Shift", exact: true }).click();
    await page.locator("#shift-chart").getByRole("link", { name: `${AWKWARD_RUN} on shift` }).click();
    await page.locator("#samples tbody a").first().click();
    await page.getByRole("link", { name: "Next" }).click();
    await expect(page.getByRole("link", { name: "2 of 18" })).toBeVisible();
    await page.getByRole("button", { name: "Copy link" }).click();
    await expect(page.getByText("Pinned to the 2 runs of the link")).toBeVisible();
  });
});
