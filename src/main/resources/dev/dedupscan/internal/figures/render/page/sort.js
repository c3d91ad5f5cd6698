"use strict";
const names = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  const column = heading.cellIndex;
  const before = heading.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : column === 0;
  for (const other of heading.parentElement.cells) {
    other.removeAttribute("aria-sort");
  }
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const body = heading.closest("table").tBodies[0];
  const keyed = Array.from(body.rows, (row) => {
    const cell = row.cells[column];
    return { row, key: column === 0 ? cell.textContent : cell.dataset.order };
  });
  const compare = column === 0 ? names.compare : (a, b) => a - b;
  const direction = ascending ? 1 : -1;
  // A volume with no data has no ratio, and goes last either way.
  keyed.sort((a, b) => !a.key - !b.key || direction * compare(a.key, b.key));

  // Emptying first is much quicker than moving thousands of rows inside a live table.
  body.replaceChildren();
  const sorted = document.createDocumentFragment();
  keyed.forEach(({ row }) => sorted.append(row));
  body.append(sorted);
}

for (const heading of document.querySelectorAll(".volumes thead th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
