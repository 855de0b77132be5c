// Usage: node driver.js CHROMIUM
// Drives a browser for tests/support/browser.py. A line of input is [method, ...arguments] in JSON,
// for a Playwright page; a line of output is its result, with any console message or request.
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: ["--disable-gpu", "--disable-quic"],
});
const faults = [];
let page;

async function open(url, colorScheme) {
  await page?.close();
  page = await browser.newPage({ viewport: { width: 1360, height: 800 }, colorScheme });
  page.setDefaultTimeout(20000);
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  await page.goto(url);
  await page.waitForSelector("[role=tabpanel], svg:root");
}

function call(method, ...values) {
  if (method === "open") return open(...values);
  const [part, name] = method.split(".");
  return name ? page[part][name](...values) : page[part](...values);
}

for await (const line of createInterface({ input: process.stdin })) {
  const result = await call(...JSON.parse(line)).catch((error) => faults.push(error.message));
  console.log(JSON.stringify({ result: result ?? null, faults: faults.splice(0) }));
}
await browser.close();
