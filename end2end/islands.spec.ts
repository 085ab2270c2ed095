import { writeFileSync } from "node:fs";
import path from "node:path";
import { type Page, expect } from "@playwright/test";
import { importShop, predictions, samples } from "./data.js";
import { type Server, islandsReady, open, test } from "./fixtures.js";

/** Imports `shop` with 12 runs, which is enough for the lists of runs to have a search box. */
function importSweep(server: Server): void {
  importShop(server);
  const sweep = Array.from({ length: 10 }, (_, step) => server.file(`sweep-${step}00.jsonl`, predictions(() => step % 3, 0.01)));
  server.cli("import", "run", ...sweep, "--benchmark", "shop");
}

async function openShop(page: Page, server: Server, below = ""): Promise<void> {
  importSweep(server);
  // The server notices another process's import a moment later.
  await expect.poll(async () => (await fetch(`${server.url}/b/shop?run=sweep-900`)).status).toBe(200);
  await open(page, `${server.url}/b/shop${below}`);
}

/** Waits until `act` has replaced the page's content, and fails if it loaded a new document instead. */
async function swapped(page: Page, act: () => unknown): Promise<void> {
  await page.locator("html, #page").evaluateAll((elements) => elements.forEach((element) => element.setAttribute("data-old", "")));
  await act();
  await expect(page.locator("#page:not([data-old])")).toBeAttached();
  await expect(page.locator("html[data-old]")).toBeAttached();
}

const chooseMetric = (page: Page, metric: string) => swapped(page, () => page.getByLabel("Metric").selectOption(metric));

/** Each leaves the page with the metric that it returns. */
const ARRIVALS: Record<string, (page: Page, server: Server) => Promise<string>> = {
  "on first load": async () => "",
  "after a toolbar change": async (page) => {
    await chooseMetric(page, "strict");
    return "strict";
  },
  "after a live update": async (page, server) => {
    await swapped(page, () => server.cli("import", "benchmark", server.file("other.jsonl", samples.slice(0, 1))));
    return "";
  },
  "after Back": async (page) => {
    await chooseMetric(page, "strict");
    await swapped(page, () => page.goBack());
    return "";
  },
};

const queryOf = (page: Page) => Object.fromEntries(new URL(page.url()).searchParams);

for (const [when, arrive] of Object.entries(ARRIVALS)) {
  test.describe(when, () => {
    test("the run picker finds runs, and keeps a hidden one ticked", async ({ page, server }) => {
      await openShop(page, server);
      await arrive(page, server);
      const picker = page.locator("#choose-runs");
      const [finder, boxes] = [picker.getByRole("searchbox"), picker.locator("input[name=run]:visible")];
      await picker.getByText("All 12 runs").click();
      await expect(boxes).toHaveCount(12);
      await finder.pressSequentially("700 SWEEP");
      await expect(boxes).toHaveCount(1);
      await boxes.check();
      await finder.fill("steady");
      await picker.getByRole("checkbox", { name: "steady" }).check();
      await expect(boxes).toHaveCount(1);
      await swapped(page, () => picker.getByRole("button", { name: "Apply" }).click());
      await expect(picker.locator("summary")).toHaveText("2 of 12 runs");
      await expect(page.locator("#leaderboard tbody .run-name")).toHaveText(["steady", "sweep-700"]);
    });

    test("the filter panel closes on Escape or a click elsewhere, and waits for Apply", async ({ page, server }) => {
      await openShop(page, server);
      const metric = await arrive(page, server);
      const [summary, panel] = [page.locator("#choose-filters summary"), page.locator("#choose-filters .panel")];
      for (const close of [() => page.keyboard.press("Escape"), () => page.getByRole("heading", { level: 1 }).click()]) {
        await summary.click();
        await panel.getByLabel("shift", { exact: true }).check();
        await close();
        await expect(panel).toBeHidden();
      }
      await summary.click();
      await expect(panel.getByLabel("shift", { exact: true })).not.toBeChecked();
      await panel.getByLabel("shift", { exact: true }).check();
      await panel.getByRole("group", { name: "Step" }).getByLabel("2").check();
      await expect(summary).toHaveText("Filter samples");
      await swapped(page, () => panel.getByRole("button", { name: "Apply" }).click());
      expect(queryOf(page)).toEqual({ split: "shift", step: "2", ...(metric && { metric }) });
      await expect(summary).toHaveText("2 filters");
      await expect(page.locator("#leaderboard")).toContainText("6 samples");
    });

    test("copy link makes one link, to the view that is shown", async ({ page, server }) => {
      await openShop(page, server);
      const metric = await arrive(page, server);
      const posts: string[] = [];
      page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
      await page.getByRole("button", { name: "Copy link" }).click();
      await expect(page.locator("#toast")).toHaveText("Link copied");
      expect(posts).toEqual([`${server.url}/api/v1/benchmarks/shop/links`]);
      await open(page, await page.evaluate(() => navigator.clipboard.readText()));
      await expect(page.getByText("Pinned to the 12 runs")).toBeVisible();
      await expect(page.getByLabel("Metric")).toHaveValue(metric);
    });
  });
}

// The import page has no toolbar and no live updates, so only the history can swap it in.
for (const isSwapped of [false, true]) {
  test(`upload shows its progress, previews each change and imports, ${isSwapped ? "after Back" : "on first load"}`, async ({ page, server }) => {
    await open(page, `${server.url}/import`);
    if (isSwapped) {
      await page.evaluate(() => history.pushState(null, "", "/"));
      await page.goBack();
      await swapped(page, () => page.goForward());
      await swapped(page, () => page.goBack());
    }
    const held = new Promise<() => Promise<void>>((resolve) => {
      void page.route("**/import", (route) => resolve(() => route.continue()), { times: 1 });
    });
    await page.locator(".dropzone input").setInputFiles(server.file("shop.jsonl", samples));
    await expect(page.getByRole("progressbar", { name: /Uploading|Reading/ })).toBeVisible();
    await (await held)();
    await expect(page.locator("#outcome [id^=preview] h2")).toHaveText("Benchmark shop");
    await expect(page.getByRole("progressbar")).toBeHidden();

    await page.getByRole("textbox", { name: "Name" }).pressSequentially("store");
    await page.keyboard.press("Tab");
    await expect(page.locator("#outcome [id^=preview] h2")).toHaveText("Benchmark store");
    await page.getByRole("button", { name: "Import", exact: true }).click();
    await expect(page).toHaveURL(`${server.url}/b/store`);
  });
}

test.describe("with a live update that fails", () => {
  test.use({ expectedErrors: /ERR_FAILED/ });

  test("a form that is on its way still arrives", async ({ page, server }) => {
    importShop(server);
    await open(page, `${server.url}/b/shop/profile?ignore=order`);
    await page.route(/\/profile\?/, (route) => route.abort());
    const updateFailed = page.waitForEvent("requestfailed");
    await page.route("**/profiles", async (route) => {
      const response = await route.fetch({ maxRedirects: 0 });
      await updateFailed;
      await page.waitForTimeout(300);
      await route.fulfill({ response });
    });
    await page.getByLabel("Name", { exact: true }).fill("quiet");
    await page.getByRole("button", { name: "Save profile" }).click();
    await expect(page.getByRole("link", { name: "Remove scoring profile: quiet" })).toBeVisible();
  });
});

test("a page that was swapped out is freed", async ({ page, server }) => {
  await openShop(page, server);
  const remember = () => page.evaluateHandle(() => new WeakRef(document.querySelector("#page") as Element));
  const first = await remember();
  await page.evaluate(() => document.querySelector("form.toolbar")?.dispatchEvent(new Event("change")));
  await expect.poll(() => first.evaluate((old) => old.deref()?.isConnected ?? false)).toBe(false);
  await expect
    .poll(async () => {
      await page.requestGC();
      return first.evaluate((old) => old.deref() === undefined);
    })
    .toBe(true);
});

test("what is typed while a search is loading is kept, and searched for", async ({ page, server }) => {
  await openShop(page, server, "/samples");
  const search = page.getByRole("searchbox", { name: "Search" });
  await page.route("**/samples?q=t1", async (route) => {
    const response = await route.fetch();
    await page.keyboard.type("1/");
    await route.fulfill({ response });
  });
  await search.pressSequentially("t1");
  await expect(page).toHaveURL(/\?q=t11%2F$/);
  await page.keyboard.type("2");
  await expect(page.locator(".finding")).toContainText("1 sample,");
  await expect(search).toHaveValue("t11/2");
});

test("a search leaves alone what the reader does next", async ({ page, server }) => {
  await openShop(page, server, "/samples");
  const search = page.getByRole("searchbox", { name: "Search" });
  await page.route("**/samples?q=t1", async (route) => {
    const response = await route.fetch();
    // In one step, so that the panel opens within the pause after typing, however slow the machine.
    await search.evaluate((box: HTMLInputElement) => {
      box.value += "1/";
      box.dispatchEvent(new Event("input", { bubbles: true }));
      document.querySelector<HTMLElement>("#choose-filters summary")?.click();
    });
    await route.fulfill({ response });
  });
  await search.pressSequentially("t1");
  await expect(page).toHaveURL(/\?q=t11%2F$/);
  await expect(search).toHaveValue("t11/");
  await expect(page.locator("#choose-filters .panel")).toBeVisible();
});

test("a search waits for an input method to finish its word", async ({ page, server }) => {
  await openShop(page, server, "/samples");
  const [search, browser] = [page.getByRole("searchbox", { name: "Search" }), await page.context().newCDPSession(page)];
  await search.focus();
  for (const text of ["k", "か", "かな"]) {
    await browser.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    await page.waitForTimeout(300);
  }
  await swapped(page, () => browser.send("Input.insertText", { text: "仮名" }));
  await expect(search).toHaveValue("仮名");
  expect(queryOf(page)).toEqual({ q: "仮名" });
});

test("a slow click on Import straight after typing a name imports", async ({ page, server }) => {
  await open(page, `${server.url}/import`);
  await page.locator(".dropzone input").setInputFiles(server.file("shop.jsonl", samples));
  await expect(page.locator("#outcome [id^=preview] h2")).toHaveText("Benchmark shop");
  await page.getByRole("textbox", { name: "Name" }).pressSequentially("store");
  await page.getByRole("button", { name: "Import", exact: true }).click({ delay: 500 });
  await expect(page).toHaveURL(`${server.url}/b/store`);
});

test("on a sample reached by key, runs are found, the author is remembered and deleting asks", async ({ page, server }) => {
  await openShop(page, server, "/diff?run=steady&sort=id&sample=t0/1");
  await page.getByRole("textbox", { name: "Note" }).fill("odd");
  await page.getByLabel("Your name").fill("Ann");
  await page.getByRole("button", { name: "Add note" }).click();
  await expect(page.locator(".note")).toContainText("odd");
  await islandsReady(page);
  await swapped(page, () => page.keyboard.press("j"));
  await swapped(page, () => page.keyboard.press("k"));

  await page.getByText("Switch or add a run").click();
  await page.getByRole("searchbox", { name: "Find a run" }).fill("300");
  await expect(page.locator("#choose-run li:visible .run-name")).toHaveText(["sweep-300"]);
  await page.keyboard.press("Escape");

  await page.getByRole("textbox", { name: "Note" }).focus();
  await expect(page.locator("#note-form").getByLabel("Your name")).toHaveValue("Ann");

  const questions: string[] = [];
  page.on("dialog", (dialog) => (questions.push(dialog.message()) === 1 ? dialog.dismiss() : dialog.accept()));
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.locator(".note")).toHaveCount(0);
  expect(questions).toEqual(["Delete this note?", "Delete this note?"]);
});

test("after a swap a table is copied as Markdown, and patterns are loaded from a file", async ({ page, server }) => {
  await openShop(page, server, "/profile?ignore=task");
  await chooseMetric(page, "strict");
  await page.getByRole("link", { name: "Markdown" }).first().click();
  await expect(page.locator("#toast")).toHaveText("Copied as Markdown");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain("metric=strict");

  writeFileSync(path.join(server.folder, "patterns.txt"), "stock\norder.note");
  await page.getByLabel("Load a file").setInputFiles(path.join(server.folder, "patterns.txt"));
  await expect(page.getByRole("textbox", { name: "Ignore" })).toHaveValue("stock\norder.note");
});
