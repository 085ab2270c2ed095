import { expect } from "@playwright/test";
import { importShop, predictions } from "./data.js";
import { expectAccessible, open, test } from "./fixtures.js";

test("a sweep's table scrolls under its headers, and a run can be found by name", async ({ page, server }) => {
  importShop(server);
  const sweep = Array.from({ length: 40 }, (_, step) => server.file(`sweep-${step}00.jsonl`, predictions(() => step % 3, 0.01)));
  server.cli("import", "run", ...sweep, "--benchmark", "shop");
  await open(page, `${server.url}/b/shop`);

  const table = page.locator("#leaderboard");
  await expect(table).toContainText("The table scrolls through 42 rows.");
  await table.locator("tbody tr").last().scrollIntoViewIfNeeded();
  await table.getByRole("group").evaluate((scroller) => scroller.scrollIntoView());
  await expect(table.getByRole("columnheader", { name: "Answered" })).toBeInViewport();
  await expect(table.locator("tbody tr").first()).not.toBeInViewport();

  await page.getByText("All 42 runs").click();
  await page.getByRole("searchbox", { name: "Find a run" }).fill("2700 SWEEP");
  await expect(page.locator("#choose-runs input[name=run]:visible")).toHaveCount(1);
  await expectAccessible(page);
  await page.getByRole("checkbox", { name: "sweep-2700" }).check();
  await page.locator("#choose-runs").getByRole("button", { name: "Apply" }).click();
  await expect(page.locator(".finding")).toContainText("sweep-2700 has IoU");
});
