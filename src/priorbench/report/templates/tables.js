// Every table sorts by a click on a heading, and a long one gets a filter. The page reads without this.
const words = new Intl.Collator("en", { numeric: true });

function numberIn(cell) {
  const text = cell.textContent.replace(/[*,]/g, "").replaceAll("−", "-").replace("∞", "Infinity");
  return cell.classList.contains("best") ? 0 : parseFloat(text);
}

function sortBy(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const numeric = heading.classList.contains("number");
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: numeric ? numberIn(cell) : cell.textContent };
  });
  // Cells with no number come last, whichever the direction.
  keyed.sort((a, b) =>
    numeric ? isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key) : sign * words.compare(a.key, b.key));
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}

function addFilter(table) {
  const bar = Object.assign(document.createElement("p"), { className: "filter" });
  const box = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter: a, b" });
  const count = document.createElement("output");
  box.setAttribute("aria-label", "Show only the rows that have each of these, separated by commas");
  box.addEventListener("input", () => {
    const wanted = box.value.toLowerCase().split(",").map((part) => part.trim());
    const rows = [...table.tBodies[0].rows];
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !wanted.every((part) => text.includes(part));
    }
    count.value = box.value ? `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows` : "";
  });
  bar.append(box, count);
  table.parentElement.before(bar);
}

for (const table of document.querySelectorAll(".scroll table")) {
  for (const heading of table.tHead.rows[0].cells) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(table, heading));
  }
  if (table.tBodies[0].rows.length > 15) addFilter(table);
}
