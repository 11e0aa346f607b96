// The groups of a goroutine dump: search in their stacks, and open one from the wait graph.
for (const section of document.querySelectorAll("#stacks")) {
  const search = section.querySelector("input"), groups = [...section.querySelectorAll("details")];
  const texts = groups.map(group => group.textContent.toLowerCase());
  for (const control of section.querySelectorAll("[data-scripted]")) control.hidden = false;
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(word => word);
    groups.forEach((group, i) => { group.hidden = !words.every(word => texts[i].includes(word)); });
    const shown = groups.filter(group => !group.hidden);
    const goroutines = shown.reduce((sum, group) => sum + Number(group.dataset.count), 0);
    section.querySelector("#stacks-found").textContent =
      words.length ? `Groups found: ${shown.length} of ${groups.length}. Goroutines in them: ${goroutines}.` : "";
  };
  search.addEventListener("input", filter);
  for (const node of document.querySelectorAll("#waits .node")) {
    node.addEventListener("click", () => {
      search.value = "";
      filter();
      document.querySelector(node.getAttribute("href")).open = true;
    });
  }
}
