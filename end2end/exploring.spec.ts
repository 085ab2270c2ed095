import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { type Page, expect } from "@playwright/test";
import { AWKWARD_RUN, importShop, predictions, samples } from "./data.js";
import { type Server, expectAccessible, islandsReady, open, test } from "./fixtures.js";

const scrollOf = (page: Page) => page.evaluate(() => window.scrollY);

function importRuns(server: Server, count: number): void {
  const run = (n: number) => predictions(({ step, trajectory }) => ((Number(trajectory.slice(1)) + n + step) % 12 < n % 7 ? 2 : 3), 1);
  server.cli("import", "run", "--benchmark", "shop", ...Array.from({ length: count }, (_, n) => server.file(`r${n}.jsonl`, run(n))));
}

for (const width of [1360, 390]) {
  test.describe(`at ${width} px`, () => {
    test.use({ viewport: { width, height: 800 }, expectedErrors: /status of 40[09]/ });
    test.beforeEach(({ server }) => importShop(server));

    test("the main views are one click away, and the palette finds the rest", async ({ page, server }) => {
      await open(page, `${server.url}/b/shop/runs?metric=strict`);
      for (const name of ["Leaderboard", "Shift", "Tiers", "Horizon", "Samples"]) {
        await expect(page.getByRole("navigation", { name: "Views" }).getByRole("link", { name, exact: true })).toBeInViewport();
      }
      await page.keyboard.press("?");
      await expect(page.getByRole("dialog", { name: "Keys" })).toBeVisible();
      await expectAccessible(page);
      await page.keyboard.press("Escape");
      await page.keyboard.press("Control+k");
      await expect(page.getByRole("dialog").getByRole("link", { name: "Data checks" })).toBeVisible();
      await expectAccessible(page);
      await page.keyboard.type("t7/2\n");
      await expect(page.getByRole("heading", { level: 1 })).toHaveText("t7/2 · step 2 of 3");
      await expect(page).toHaveURL(/metric=strict/);
      await page.getByRole("link", { name: "Help" }).click();
      await expect(page.getByRole("heading", { name: "A sample" })).toBeInViewport();
      await expectAccessible(page);
    });

    test("a chart shows every run at a point, and its legend and axis are in the address", async ({ page, server }) => {
      await open(page, `${server.url}/b/shop/horizon`);
      const chart = page.locator("#horizon-chart");
      await chart.getByRole("link", { name: "steady at step 1" }).focus();
      await expect(page.locator("#tooltip .row")).toHaveText([/^steady1\.000/, /^org.*0\.667/]);
      await page.keyboard.press("ArrowRight");
      await page.keyboard.press("ArrowDown");
      await expect(chart.getByRole("link", { name: `${AWKWARD_RUN} at step 2` })).toBeFocused();
      await expect(chart.locator("svg:visible a:not([tabindex='-1'])")).toHaveCount(1);
      await expect(chart.locator("svg:visible g[data-focus=out]").first()).toHaveCSS("opacity", "0.18");
      expect((await chart.locator("svg:visible").boundingBox())?.width).toBeLessThan(width);
      await chart.getByRole("link", { name: "Show only steady" }).click();
      await expect(chart.getByRole("link", { name: `${AWKWARD_RUN} at step` })).toHaveCount(0);
      await expect(chart.getByRole("link", { name: "Show only steady" })).toBeFocused();
      await chart.getByRole("link", { name: "Start at 0" }).click();
      await expect(page).toHaveURL(/\?hide=\w+&zero=true$/);
      await expectAccessible(page);
      const [download] = await Promise.all([page.waitForEvent("download"), chart.getByRole("button", { name: "PNG" }).click()]);
      const png = readFileSync(await download.path());
      expect([download.suggestedFilename(), png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["shop-horizon.png", "PNG", 2160]);
      await chart.getByRole("link", { name: `Show ${AWKWARD_RUN}` }).click();
      await expect(chart.getByRole("link", { name: `${AWKWARD_RUN} at step` })).toHaveCount(3);
    });

    test("among 60 runs a click on a mark opens that mark's samples", async ({ page, server }) => {
      importRuns(server, 58);
      await open(page, `${server.url}/b/shop/horizon`);
      await expect(page.getByText("of 60 runs")).toBeVisible();
      const chart = page.locator("#horizon-chart svg:visible");
      await chart.scrollIntoViewIfNeeded();
      const hits = await chart.locator("a").evaluateAll((marks) =>
        marks.map((mark) => {
          const centre = mark.querySelector("circle") as SVGCircleElement;
          const { x, y } = new DOMPoint(centre.cx.baseVal.value, centre.cy.baseVal.value).matrixTransform(centre.getScreenCTM() ?? undefined);
          return document.elementFromPoint(x, y)?.closest("a") === mark;
        }),
      );
      expect(hits).toEqual(Array(24).fill(true));
    });

    test("a filter is a few keys away, Escape discards ticks, and focus and scroll stay", async ({ page, server }) => {
      await open(page, `${server.url}/b/shop/samples`);
      const filters = page.locator("#choose-filters > summary");
      await page.keyboard.press("f");
      await expect(page.getByLabel("Find a filter")).toBeFocused();
      await page.keyboard.press("ArrowDown");
      await page.keyboard.press("Space");
      await expect(page.getByLabel("in_distribution", { exact: true })).toBeChecked();
      await expectAccessible(page);
      await page.keyboard.press("Escape");
      await expect(filters).toBeFocused();
      await page.evaluate(() => window.scrollTo(0, 60));
      await page.getByLabel("Sort").selectOption("id");
      await expect(page).toHaveURL(/samples\?sort=id$/);
      await page.keyboard.press("f");
      await expect(page.getByLabel("Find a filter")).toBeFocused();
      await page.keyboard.type("shi\n");
      await expect(page).toHaveURL(/split=shift/);
      await expect(filters).toBeFocused();
      expect(await scrollOf(page)).toBe(60);

      await page.getByText("Settings", { exact: true }).click();
      await page.getByLabel("Failed calls").selectOption("skip");
      await expect(page.getByRole("link", { name: "Remove failed calls: left out" })).toBeAttached();
      await expect(page.getByRole("combobox", { name: "Failed calls" })).toBeVisible();
      await page.keyboard.press("Escape");
      const row = page.getByRole("link", { name: "t11/3" });
      await row.focus();
      const scroll = await scrollOf(page);
      importRuns(server, 1);
      await expect(page.getByRole("columnheader", { name: "r0" })).toBeAttached();
      await expect(row).toBeFocused();
      expect(await scrollOf(page)).toBe(scroll);
    });

    test("a panel that a key opened leads back to where the reader was", async ({ page, server }) => {
      await open(page, `${server.url}/b/shop/samples?sort=id`);
      const row = page.getByRole("link", { name: "t6/3", exact: true });
      await expect(page.getByRole("columnheader", { name: "Mean" })).toBeInViewport({ ratio: 1 });
      await row.focus();
      const scroll = await scrollOf(page);
      expect(scroll).toBeGreaterThan(200);
      await page.keyboard.press("f");
      await expect(page.getByLabel("Find a filter")).toBeFocused();
      await page.keyboard.press("Escape");
      await expect(row).toBeFocused();
      expect(await scrollOf(page)).toBe(scroll);
      await page.keyboard.press("r");
      await expect(page.locator("#choose-runs .finder")).toBeFocused();
      await page.keyboard.type("steady\n");
      await expect(page).toHaveURL(/run=/);
      await expect(page.locator("#samples a:focus")).toBeVisible();
      expect(await scrollOf(page)).toBe(scroll);
    });

    test("a page that arrives waits for a panel that was opened meanwhile", async ({ page, server }) => {
      await open(page, `${server.url}/b/shop`);
      let release = () => {};
      const held = new Promise<void>((resolve) => (release = resolve));
      await page.route(/metric=strict/, (route) => held.then(() => route.continue()));
      await page.getByLabel("Metric").selectOption("strict");
      await page.keyboard.press("Control+k");
      await page.keyboard.type("imp");
      const arrived = page.waitForEvent("requestfinished", (request) => request.url().endsWith("shop?metric=strict"));
      release();
      await arrived;
      await page.keyboard.type("ort", { delay: 100 });
      await expect(page.getByRole("dialog").getByRole("textbox")).toHaveValue("import");
      await expect(page.getByRole("dialog").getByRole("link").first()).toContainText("Import");
      await page.keyboard.press("Escape");
      await expect(page.locator(".finding")).toContainText("Strict IoU");
    });

    test("a filter that is on its way is kept by the next panel", async ({ page, server }) => {
      await open(page, `${server.url}/b/shop/samples`);
      await page.route(/samples\?split=shift$/, () => {});
      await page.keyboard.press("f");
      await expect(page.getByLabel("Find a filter")).toBeFocused();
      await page.keyboard.type("shi\n");
      await page.keyboard.press("Escape");
      await page.getByText("All 2 runs").click();
      await expect(page.locator("#choose-runs .finder")).toBeFocused();
      await page.keyboard.type("steady\n");
      await expect(page).toHaveURL(/run=\w+&split=shift/);
    });

    test("the page says while its figures are stale", async ({ page, server }) => {
      await open(page, `${server.url}/b/shop`);
      let release = () => {};
      const held = new Promise<void>((resolve) => (release = resolve));
      await page.route(/metric=strict/, (route) => held.then(() => route.continue()));
      await page.getByLabel("Metric").selectOption("strict");
      await expect(page.locator(".finding")).toHaveCSS("opacity", "0.5");
      release();
      await expect(page.locator(".finding")).toContainText("Strict IoU");
      await expect(page.locator(".finding")).toHaveCSS("opacity", "1");
    });

    test("a diff keeps its header in view, steps from the top, and leads back to its row", async ({ page, server }) => {
      await open(page, `${server.url}/b/shop/diff?sample=t9%2F1&sort=id&run=${encodeURIComponent(AWKWARD_RUN)}`);
      const drawing = page.getByRole("region", { name: "The cascade" });
      await expect(drawing.getByRole("link", { name: "first miss" })).toContainText("stock");
      await expect(page.locator("#row-2")).toBeHidden();
      await drawing.getByText("1 more row missed as a result").click();
      await drawing.getByRole("link", { name: "missed task" }).click();
      await expect(page.locator("#row-2")).toBeInViewport();
      await expectAccessible(page);
      await page.getByRole("button", { name: "Add note" }).scrollIntoViewIfNeeded();
      expect(await scrollOf(page)).toBeGreaterThan(100);
      await expect(page.getByRole("button", { name: "Copy link" })).toBeInViewport();
      await page.getByRole("link", { name: "Next" }).click();
      await expect(page.getByRole("link", { name: "29 of 36" })).toBeVisible();
      expect(await scrollOf(page)).toBe(0);
      await page.getByRole("link", { name: "29 of 36" }).click();
      await expect(page.locator("tr:target")).toContainText("t9/2");
      await expect(page.locator("tr:target")).toBeInViewport();
    });

    test("a note outlives other changes, shows its error in place, and is stored once", async ({ page, server }) => {
      await open(page, `${server.url}/b/shop/runs/steady`);
      await page.getByLabel("Note", { exact: true }).fill("worth a look");
      await page.getByLabel("Your name").fill("a reviewer");
      await page.getByLabel("Labels").fill("x".repeat(61));
      importRuns(server, 1);
      await expect(page.locator("#page")).toHaveAttribute("data-stale");
      await page.getByLabel("Metric").focus();
      await expect(page.locator("#page")).not.toHaveAttribute("data-stale");
      await page.getByLabel("Metric").selectOption("strict");
      await expect(page.locator(".finding")).toContainText("Strict IoU");
      await page.getByRole("button", { name: "Add note" }).click();
      await expect(page.getByLabel("Labels")).toHaveAccessibleDescription(/too long/);
      await expect(page.getByLabel("Labels")).toBeFocused();
      await expectAccessible(page);
      await page.getByLabel("Labels").fill("later");
      await page.getByRole("button", { name: "Add note" }).dblclick();
      await expect(page.locator("#notes article p")).toHaveText(["worth a look"]);
      await page.reload();
      await islandsReady(page);
      await expect(page.locator("#notes article")).toHaveCount(1);
      await expect(page.getByLabel("Note", { exact: true })).toHaveValue("");
    });

    test("a profile is saved with the patterns in the box", async ({ page, server }) => {
      await open(page, `${server.url}/b/shop/profile?ignore=order`);
      await page.getByRole("textbox", { name: "Ignore" }).fill("");
      await page.getByRole("button", { name: "Save profile" }).click();
      await expect(page.locator("textarea:invalid")).toBeFocused();
      await page.getByRole("textbox", { name: "Ignore" }).fill("task");
      await page.getByLabel("Name", { exact: true }).fill("No Tasks");
      await page.getByRole("button", { name: "Save profile" }).click();
      await expect(page.getByLabel("Name", { exact: true })).toHaveAccessibleDescription(/lower-case/);
      await page.getByLabel("Name", { exact: true }).fill("no-tasks");
      await page.keyboard.press("Enter");
      await expect(page).toHaveURL(/shop\?profile=no-tasks$/);
      expect(server.cli("profile", "list")).toMatch(/no-tasks\s.*task/);
    });

    test("a file is uploaded once, and one that is mended in place is asked for again", async ({ page, server }) => {
      const sheet = path.join(server.folder, "sheet.csv");
      writeFileSync(sheet, "id,table,attribute,old,new\nt0/1,order,note,,x\nnowhere,order,note,,x\n");
      await open(page, `${server.url}/import?benchmark=shop`);
      await page.locator(".dropzone input").setInputFiles(sheet);
      const upload = await page.locator("input[name=upload]").inputValue();
      await page.locator("select[name='column.field']").selectOption("attribute");
      await expect(page.locator("#outcome")).toContainText("nowhere");
      await expect(page.locator("input[name=upload]")).toHaveValue(upload);
      writeFileSync(sheet, "id,table,attribute,old,new\nt0/1,order,note,,x\n");
      await page.getByRole("button", { name: "Preview" }).click();
      await expect(page.locator("#upload-stage")).toContainText("sheet.csv has changed since you chose it");
      await page.locator(".dropzone input").setInputFiles(sheet);
      await expect(page.locator("#outcome")).toContainText("1 answered");
      await page.getByLabel("Name", { exact: true }).fill("steady");
      await page.getByRole("button", { name: "Import", exact: true }).click();
      await expect(page.getByLabel("Name", { exact: true })).toHaveAccessibleDescription(/already there/);
      await expect(page.locator("select[name='column.field']")).toHaveValue("attribute");
      await expectAccessible(page);
    });

    test("Runs can be searched, and a long name leaves its score in view", async ({ page, server }) => {
      const name = "qwen3-8b-instruct-lora-r64-lr3e-5-warmup500-seed7-checkpoint-25000";
      server.cli("import", "run", "steady.jsonl", "--benchmark", "shop", "--name", name);
      await open(page, `${server.url}/b/shop/runs`);
      await page.keyboard.type("/lora");
      await expect(page.locator("#runs tbody tr")).toHaveText([/checkpoint-25000.*0\.889/]);
      await page.getByRole("link", { name: "Leaderboard", exact: true }).click();
      const row = page.locator("#leaderboard tr", { hasText: name });
      await row.scrollIntoViewIfNeeded();
      await expect(row.getByText("0.889").first()).toBeInViewport({ ratio: 0.9 });
      await page.locator("#leaderboard [role=group]").evaluate((table) => table.scrollTo(2000, 0));
      await expect(row.getByText(name)).toBeInViewport({ ratio: 0.9 });
    });

    test("the demo's guide leads on, and stays dismissed", async ({ page, server }) => {
      server.cli("import", "benchmark", server.file("demo.jsonl", [{ benchmark: { simulated: true } }, ...samples]));
      server.cli("import", "run", "steady.jsonl", "--benchmark", "demo", "--name", "rules");
      server.cli("import", "run", "brittle.jsonl", "--benchmark", "demo", "--name", "learned");
      await open(page, server.url);
      await expect(page.locator("#guide")).toContainText("it is an oracle");
      await expectAccessible(page);
      await page.getByRole("link", { name: "Read one case" }).click();
      await expect(page.locator("header.diff-row h2")).toHaveText(["Audit log", "learned", "rules"]);
      await page.goto(`${server.url}/b/demo`);
      await page.getByRole("button", { name: "Dismiss" }).click();
      await expect(page.locator("#leaderboard")).toBeVisible();
      await page.goto(server.url);
      await expect(page.locator("#guide")).toHaveCount(0);
    });
  });
}

test.describe("by touch", () => {
  test.use({ viewport: { width: 390, height: 800 }, hasTouch: true });

  test("a first tap reads a mark, and a second opens it", async ({ page, server }) => {
    importShop(server);
    await open(page, `${server.url}/b/shop/horizon`);
    const mark = page.locator("#horizon-chart").getByRole("link", { name: "steady at step 1" });
    await mark.tap();
    await expect(page.locator("#tooltip .row")).toHaveCount(2);
    await expect(page).toHaveURL(/horizon$/);
    await mark.tap();
    await expect(page).toHaveURL(/samples\?/);
  });
});
