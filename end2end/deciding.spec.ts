import { readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { AWKWARD_RUN, importShop } from "./data.js";
import { expectAccessible, islandsReady, open, test } from "./fixtures.js";

test.beforeEach(({ server }) => importShop(server));

test("a gain leads to its samples, which are labelled, assigned and followed up", async ({ page, server }) => {
  await open(page, `${server.url}/b/shop/gains?focus=steady`);
  // It misses one of three fields at one step of three.
  await expect(page.locator(".finding")).toContainText("“Open a task” right would raise the IoU of steady most: from 0.889 to 1.000");
  await page.locator("#gains").getByRole("link", { name: "12", exact: true }).click();
  await expect(page.locator(".finding")).toContainText("12 samples");
  await islandsReady(page);
  await page.getByRole("combobox", { name: "A label" }).fill("No task");
  await page.getByRole("button", { name: "Label all 12 samples" }).click();
  await expect(page.locator("#samples tbody tr", { hasText: "No task" })).toHaveCount(12);

  await open(page, `${server.url}/b/shop/samples?trajectory=t0`);
  await page.getByRole("checkbox", { name: "Tick t0/1" }).check();
  await page.getByRole("combobox", { name: "A label" }).fill("NO TASK");
  await page.getByRole("button", { name: "Label the ticked" }).click();
  await expect(page.locator("#samples tbody tr", { hasText: /No task/ })).toHaveCount(2);

  await open(page, `${server.url}/b/shop/labels?edit=no+task`);
  await expectAccessible(page);
  await page.getByLabel("Owner").fill("rules team");
  await page.getByRole("button", { name: "Save the label" }).click();
  // The other run is right on the six of those that are not shifted, the same on t0/1, and worse under shift.
  await expect(page.locator("#labels tbody td")).toHaveText(["No task", "open", "rules team", "13", "steady", "6", "0", "1", "6", "Edit"]);
});

test("keys label one sample after another", async ({ page, server }) => {
  await open(page, `${server.url}/b/shop/diff?sample=t6/1`);
  await page.keyboard.press("l");
  await page.keyboard.type("Shifted\n");
  const label = page.getByRole("button", { name: "Shifted" });
  await expect(label).toHaveAttribute("aria-pressed", "true");
  await open(page, `${server.url}/b/shop/diff?sample=t7/1`);
  await expect(label).toHaveAttribute("aria-pressed", "false");
  await page.keyboard.press("l");
  await page.keyboard.press("Escape");
  await page.keyboard.press("1");
  await page.keyboard.press("j");
  await expect(page.getByRole("heading", { level: 1 })).not.toContainText("t7/1");
  await open(page, `${server.url}/b/shop/samples?not_label=shifted`);
  await expect(page.locator(".finding")).toContainText("34 samples");
  await expect(page.getByText("Left out: 2 of 36 samples")).toBeVisible();
});

test("keys that are typed ahead of a slow server wait their turn", async ({ page, server }) => {
  await open(page, `${server.url}/b/shop/diff?sample=t6/1`);
  await page.route("**/b/shop/**", async (route) => {
    await new Promise((resolve) => setTimeout(resolve, 150));
    await route.continue();
  });
  await page.keyboard.type(`jlrule 1 fails\n${"j1".repeat(6)}`);
  const labels = async () => (await (await page.request.get(`${server.url}/api/v1/benchmarks/shop/labels`)).json()).labels;
  await expect.poll(labels, { timeout: 60_000 }).toMatchObject([{ name: "rule 1 fails", samples: 7 }]);
  await expect(page.getByRole("button", { name: "rule 1 fails" })).toHaveAttribute("aria-pressed", "true");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a note takes Markdown, a reply and an edit, and the name is remembered", async ({ page, server }) => {
  await open(page, `${server.url}/b/shop/runs/steady`);
  await page.getByRole("textbox", { name: "Note" }).fill("It is **slow** <i>here</i>");
  await page.getByLabel("Your name").fill("lead");
  await page.getByRole("button", { name: "Add note" }).click();
  await expect(page.locator(".note p")).toHaveText("It is slow <i>here</i>");
  await expect(page.locator(".note p strong")).toHaveText("slow");

  await open(page, `${server.url}/b/shop/runs/steady`);
  await page.locator("summary", { hasText: "Edit" }).last().click();
  await page.getByRole("textbox", { name: "Text", exact: true }).fill("It is fast");
  await page.getByRole("button", { name: "Save the edit" }).click();
  await expect(page.locator(".note p")).toHaveText("It is fast");

  await open(page, `${server.url}/b/shop/runs/steady`);
  await page.locator("summary", { hasText: "Reply" }).click();
  await page.getByRole("textbox", { name: "Your reply" }).fill("So it is");
  await page.getByRole("button", { name: "Send the reply" }).click();
  await expect(page.locator(".note .note header strong")).toHaveText("lead");
  await expectAccessible(page);
  await open(page, `${server.url}/b/shop/notes`);
  await expect(page.locator(".note p")).toHaveText(["So it is", "It is fast"]);
});

test("a review pins a view, checks its criteria, and becomes a report", async ({ page, server }) => {
  await open(page, `${server.url}/b/shop/shift`);
  await page.locator("#save-view summary").click();
  await page.getByLabel("Call the view").fill("Under shift");
  await page.getByRole("button", { name: "Save the view" }).click();
  await expect(page.locator("#views")).toContainText("Under shift");

  await open(page, `${server.url}/b/shop/reviews?new=true`);
  await page.getByLabel("Title").fill("Ship the cheap one?");
  await page.getByLabel("Verdict").selectOption("reject");
  await page.getByLabel("Criteria, one a line").fill("at least 0.9 on split in_distribution\nat least 0.9 on every split");
  await page.getByLabel("Under shift").check();
  await page.getByLabel("Your name").fill("lead");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save the review" }).click();
  await expect(page.locator(".finding").first()).toContainText(`The verdict is to reject ${AWKWARD_RUN}. Criteria met: 1 of 2.`);
  await islandsReady(page);
  await expect(page.getByRole("heading", { name: "Under shift" })).toBeVisible();
  await expectAccessible(page);

  await page.locator("#report summary").click();
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download the report" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain("Ship the cheap one?");
});

test("a published site works from a folder", async ({ page, server }) => {
  server.cli("publish", "--benchmark", "shop", "--out", "some folder/site", "--diff", "t6/1");
  await page.goto(pathToFileURL(path.join(server.folder, "some folder/site/index.html")).href);
  await page.getByRole("link", { name: AWKWARD_RUN }).first().click();
  await expect(page).toHaveURL(/run-\w+\.html$/);
  await page.getByRole("link", { name: "t6/1" }).first().click();
  await expect(page.getByText("Release stock").first()).toBeVisible();
});

test("on a phone the header's panels lie within the screen", async ({ page, server }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  for (const [below, panel] of [["", "save-view"], ["", "report"], ["/diff?sample=t0/1", "save-view"]]) {
    await open(page, `${server.url}/b/shop${below}`);
    await page.locator(`#${panel} summary`).click();
    await expect(page.locator(`#${panel} .panel`)).toBeInViewport({ ratio: 0.99 });
  }
});
