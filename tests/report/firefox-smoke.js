/** Search a page in Firefox, and print the profile as JSON. Arguments: the executable, the page's URL, a query. */

import puppeteer from "puppeteer-core";

const [executablePath, url, query] = process.argv.slice(2);
const browser = await puppeteer.launch({ browser: "firefox", executablePath });
try {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(url);
  await page.waitForSelector("body[data-ready]");
  await page.type("input[type=search]", query);
  await page.keyboard.press("Enter");
  const label = await page.waitForSelector(".labels .selected");
  const selected = await label.evaluate((element) => element.textContent);
  const lead = await page.$eval("#profile .lead", (element) => element.textContent);
  console.log(JSON.stringify({ selected, lead, errors }));
} finally {
  await browser.close();
}
