import path from "node:path";
import { expect } from "@playwright/test";
import { expectAccessible, open, root, test } from "./fixtures.js";

test("an agent's point leads to its episodes, and an episode to the rule that broke a policy", async ({ page, server }) => {
  const example = (name: string) => path.join(root, "examples", "gym", "leavers", name);
  server.cli("gym", "generate", "--from", example("worlds"), "--out", "gym", "--transitions", "20");
  server.cli("import", "benchmark", example("tasks.jsonl"));
  for (const model of ["schema", "rules"]) {
    const agent = ["--strategy", "editact", "--world-model", model];
    server.cli("act", "--gym", "gym", "--tasks", example("tasks.jsonl"), ...agent, "--out", `${model}.jsonl`, "--import", "leavers");
  }
  const benchmark = `${server.url}/b/leavers`;
  await expect.poll(async () => (await fetch(`${benchmark}/samples?run=editact+rules`)).status).toBe(200);
  await open(page, benchmark);
  await page.getByRole("link", { name: "Agents", exact: true }).click();
  await expect(page.locator(".finding")).toContainText("editact rules has the most accurate (IoU 1.000)");
  await expectAccessible(page);
  await page.locator("tbody tr", { hasText: "editact schema" }).getByRole("link", { name: /0\.500/ }).click();
  await page.getByRole("link", { name: "holder" }).first().click();
  await expect(page.locator(".violation")).toContainText("“Wipe a leaver's laptops” broke a policy");
  await expect(page.locator(".diff-row", { hasText: "breaks a policy" }).locator(".missed")).toContainText("not foreseen");

  await page.setViewportSize({ width: 390, height: 800 });
  await open(page, `${benchmark}/diff?sample=holder&run=editact+rules&run=editact+schema`);
  await page.getByText("2 foreseen changes").click();
  await expect(page.locator(".considered")).toContainText("in_use → wiped");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
  await expectAccessible(page);
});
