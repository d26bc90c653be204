"use strict";

const byId = (id) => document.getElementById(id);
const table = byId("table");
const filters = { search: byId("search"), set: byId("set"), rule: byId("rule") };
const tools = [...table.tBodies];
const texts = new Map(tools.map((tool) => [tool, searchedText(tool)]));
const firstRows = Number(table.dataset.firstRows);
let limit = firstRows;

function searchedText(tool) {
  const parts = [...tool.querySelectorAll(".searched")];
  return parts.map((part) => part.textContent).join("\n").toLowerCase();
}

function matches(tool, words) {
  const { set, rule } = filters;
  if (set.value && tool.dataset.set !== set.value) return false;
  if (rule.value && !tool.dataset.rules.split(" ").includes(rule.value)) return false;
  return words.every((word) => texts.get(tool).includes(word));
}

// Only the first matches are laid out, which keeps a search quick among a thousand tools.
function filter() {
  const words = filters.search.value.toLowerCase().split(/\s+/);
  let found = 0;
  for (const tool of tools) {
    tool.hidden = !matches(tool, words);
    if (!tool.hidden) found += 1;
    tool.classList.toggle("beyond", found > limit);
  }
  byId("matches").value = `${found.toLocaleString("en")} of ${tools.length.toLocaleString("en")}`;
  byId("nothing").hidden = found > 0;
  byId("all").hidden = found <= limit;
}

function filterAnew() {
  limit = firstRows;
  filter();
}

function filterBy(values) {
  for (const [name, control] of Object.entries(filters)) control.value = values[name] ?? "";
  filterAnew();
}

function sortBy(heading) {
  const firstOrder = heading.matches(".number") ? "descending" : "ascending";
  const reversed = { ascending: "descending", descending: "ascending" };
  const order = reversed[heading.getAttribute("aria-sort")] ?? firstOrder;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);

  const { compare } = new Intl.Collator("en", { numeric: true });
  const keys = new Map(tools.map((tool) => [tool, tool.rows[0].cells[heading.cellIndex].dataset.key]));
  const sign = order === "ascending" ? 1 : -1;
  tools.sort((first, second) => sign * compare(keys.get(first), keys.get(second)));
  table.append(...tools);
  filter();
}

function setOpen(tool, isOpen) {
  tool.classList.toggle("open", isOpen);
  tool.querySelector("button").setAttribute("aria-expanded", isOpen);
}

function follow(hash) {
  const target = byId(hash.slice(1));
  if (target?.matches("details")) target.open = true;
  if (!texts.has(target)) return;
  if (target.hidden) filterBy({});
  setOpen(target, true);
  target.scrollIntoView();
  target.querySelector("button").focus({ preventScroll: true });
}

table.addEventListener("click", ({ target }) => {
  const heading = target.closest("thead th");
  const tool = target.closest(".row")?.parentElement;
  if (heading) sortBy(heading);
  if (tool) setOpen(tool, !tool.matches(".open"));
});

document.addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  if (link?.matches("[data-rule], [data-set]")) filterBy(link.dataset);
  if (link?.hash === location.hash) follow(link.hash); // No "hashchange" comes for this one.
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  filters.search.focus();
});

byId("all").addEventListener("click", () => {
  const next = table.querySelector(".beyond:not([hidden]) button");
  limit = Infinity;
  filter();
  next.focus();
});

byId("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
});

for (const control of Object.values(filters)) control.addEventListener("input", filterAnew);
addEventListener("hashchange", () => follow(location.hash));
filter();
follow(location.hash);
