// Tables that sort by any column: figures from the largest, names from A.
for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells], body = table.tBodies[0];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const ascending = heading.ariaSort ? heading.ariaSort === "descending" : column === 0;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      const compare = (a, b) => column === 0 ? a.textContent.localeCompare(b.textContent) : a.dataset.value - b.dataset.value;
      body.append(...[...body.rows].sort((a, b) => (ascending ? 1 : -1) * compare(a.cells[column], b.cells[column])));
    });
  });
}
