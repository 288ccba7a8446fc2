// Every table sorts by a click on a heading, and a long one gets a filter. The page reads without this.
const words = new Intl.Collator("en", { numeric: true });

function numberIn(cell) {
  const text = cell.textContent.replace(/[*,]/g, "").replaceAll("−", "-").replace("∞", "Infinity");
  return cell.classList.contains("best") ? 0 : parseFloat(text);
}

function sortBy(table, heading) {
  const numeric = heading.classList.contains("number");
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: numeric ? numberIn(cell) : cell.textContent };
  });
  // Cells with no number come last, whichever the direction.
  const sorted = (sign) => [...keyed].sort((a, b) =>
    numeric ? isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key) : sign * words.compare(a.key, b.key));
  // A column that already ascends is turned round, so that a click always shows.
  const ascends = sorted(1).every((entry, place) => entry === keyed[place]);
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascends ? "descending" : "ascending");
  table.tBodies[0].append(...sorted(ascends ? -1 : 1).map(({ row }) => row));
}

// A keyboard has no × or −, and people space “80 x 240” as they please.
function typed(text) {
  return text.trim().replace(/(?<=\d)\s*[×x*]\s*(?=\d)/gi, "x").replace(/[−–]/g, "-").replace(/\s*=\s*/g, "=");
}

// A term in quotes is a whole cell. Any other is part of one, but never part of a number.
function matcher(given) {
  const term = typed(given);
  const [, quoted] = term.match(/^["“](.*)["”]$/) ?? [];
  const text = (quoted ?? term).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const before = /^\d/.test(term) ? "(?<![\\d.])" : "";
  const after = /\d$/.test(term) ? "(?!\\.?\\d)" : "";
  const pattern = new RegExp(quoted === undefined ? before + text + after : `^${text}$`, "i");
  return (cell) => pattern.test(typed(cell.textContent));
}

// A term that no row has, but a heading does, chooses columns.
function filter(table, query) {
  const rows = [...table.tBodies[0].rows];
  const headings = [...table.tHead.rows[0].cells];
  const terms = (query.match(/\s*["“][^"”]*["”]|[^,]+/g) ?? []).map((term) => term.trim()).filter(Boolean).map(matcher);
  const has = (row, term) => [...row.cells].some(term);
  const ofColumns = terms.filter((term) => headings.some(term) && !rows.some((row) => has(row, term)));
  const ofRows = terms.filter((term) => !ofColumns.includes(term));
  const kept = headings.map((heading) =>
    !ofColumns.length || heading.classList.contains("key") || ofColumns.some((term) => term(heading)));
  for (const row of table.rows) {
    for (const cell of row.cells) cell.classList.toggle("unwanted", !kept[cell.cellIndex]);
  }
  const found = rows.filter((row) => !row.classList.toggle("unwanted", !ofRows.every((term) => has(row, term))));
  const cut = table.parentElement.dataset.cut;
  const rest = cut ? `. The CSV file has ${cut} more, which are not searched here.` : "";
  return terms.length ? `${found.length} of ${rows.length} rows${rest}` : "";
}

function addFilter(table) {
  const bar = Object.assign(document.createElement("p"), { className: "filter" });
  const box = Object.assign(document.createElement("input"), { type: "search", placeholder: 'Filter: a, b, "whole cell"' });
  const count = document.createElement("output");
  box.setAttribute("aria-label", "Show only the rows or columns that have each of these, separated by commas");
  box.addEventListener("input", () => { count.value = filter(table, box.value); });
  bar.append(box, count);
  table.parentElement.before(bar);
}

// The columns that name a row stay in view, side by side.
function placeKeys(table) {
  let left = 0;
  for (const heading of table.querySelectorAll("th.key")) {
    for (const row of table.rows) row.cells[heading.cellIndex].style.setProperty("--left", `${left}px`);
    left += heading.offsetWidth;
  }
}

// A link unfolds its table, and clears a filter that may hide its row. It may name the rows to show.
function reveal(hash, link) {
  const target = document.getElementById(hash.slice(1));
  const figure = target?.closest("figure");
  if (!figure) return;
  figure.querySelector("details")?.setAttribute("open", "");
  const bar = figure.querySelector(".filter");
  if (bar) {
    setFilter(bar, "");
    if (link?.dataset.rows) showOnly(figure.querySelector("table"), bar, link.dataset.rows.split(" "));
  }
  for (const cell of figure.querySelectorAll("[aria-current]")) cell.removeAttribute("aria-current");
  if (target.cells) {
    const cell = link && citedCell(target, link);
    cell?.setAttribute("aria-current", "true");
    centre(target, cell);
  }
  figure.scrollIntoView();
  // On a phone, a long caption may push the row off the screen.
  if (target.cells && target.getBoundingClientRect().bottom > innerHeight) target.closest(".scroll").scrollIntoView(false);
}

function citedCell(row, link) {
  const headings = [...row.closest("table").tHead.rows[0].cells];
  const column = headings.findIndex((heading) => heading.textContent === link.dataset.column);
  const numbers = (part) => part.textContent.match(/\d[\d,]*(\.\d+)?/g)?.join(" ") ?? part.textContent;
  return row.cells[column] ?? [...row.cells].find((cell) => numbers(cell) === numbers(link));
}

// Within the table's own box, clear of the headings and the names that stay in view.
function centre(row, cell) {
  const box = row.closest(".scroll");
  box.scrollTop = row.offsetTop - (box.clientHeight - row.offsetHeight) / 2;
  box.scrollLeft = cell && !cell.matches(".key") ? cell.offsetLeft + cell.offsetWidth - box.clientWidth : 0;
}

function setFilter(bar, query) {
  const box = bar.querySelector("input");
  box.value = query;
  box.dispatchEvent(new Event("input"));
}

function showOnly(table, bar, numbers) {
  const rows = [...table.tBodies[0].rows];
  for (const row of rows) row.classList.toggle("unwanted", !numbers.includes(row.id.split("-").pop()));
  const all = Object.assign(document.createElement("button"), { type: "button", textContent: "Show all" });
  all.addEventListener("click", () => setFilter(bar, ""));
  bar.querySelector("output").append(`The ${numbers.length} of ${rows.length} rows behind that link. `, all);
}

// A table that is too wide for a page is printed in parts, each with some of its columns.
function addPanels(box) {
  const panels = Object.assign(document.createElement("div"), { className: "in-print" });
  for (const columns of JSON.parse(box.dataset.panels)) {
    const panel = panels.appendChild(box.querySelector("table").cloneNode(true));
    for (const row of panel.rows) {
      row.removeAttribute("id");
      row.replaceChildren(...columns.map((column) => row.cells[column]));
    }
    for (const cell of panel.querySelectorAll(".key")) cell.classList.remove("key");
  }
  box.classList.add("on-screen");
  box.after(panels);
}

// Phones hide their scroll bars.
function addHint(box) {
  const hint = Object.assign(document.createElement("p"), { className: "hint", textContent: "Scroll sideways for more →" });
  box.before(hint);
  new ResizeObserver(() => { hint.hidden = box.scrollWidth <= box.clientWidth + 1; }).observe(box);
}

function holdLabels(box) {
  const [width, above, below] = box.dataset.labels.split(" ").map(Number);
  const image = box.querySelector("img");
  const labels = Object.assign(document.createElement("div"), { className: "labels", ariaHidden: "true" });
  const copy = labels.appendChild(Object.assign(image.cloneNode(), { alt: "" }));
  labels.style.clipPath = `inset(${100 * above}% 0 ${100 * below}% 0)`;
  box.append(labels);
  new ResizeObserver(() => {
    labels.style.width = `${width * image.width}px`;
    copy.style.width = `${image.width}px`;
  }).observe(image);
}

document.querySelectorAll("[data-panels]").forEach(addPanels);
document.querySelectorAll("[data-labels]").forEach(holdLabels);
for (const table of document.querySelectorAll(".scroll table")) {
  for (const heading of table.tHead.rows[0].cells) {
    // The words stay outside the button, which a browser leaves blank on later printed pages.
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.setAttribute("aria-label", `Sort by ${heading.textContent}`);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(table, heading));
  }
  if (table.tBodies[0].rows.length > 15 || table.closest("details")) addFilter(table);
  new ResizeObserver(() => placeKeys(table)).observe(table);
}
document.querySelectorAll(".scroll").forEach(addHint);
for (const link of document.querySelectorAll("a[href^='#table-'], a[href^='#row-']")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    // The address changes first, so that Back returns to where the reader was.
    location.hash = link.hash;
    reveal(link.hash, link);
  });
}
reveal(location.hash);
