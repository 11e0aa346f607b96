// Flame graphs: one at a time, with zoom and search.
for (const section of document.querySelectorAll("#flames")) {
  const rowHeight = 20, letterWidth = 7;
  const search = section.querySelector("input"), status = section.querySelector("#pointed"), matched = section.querySelector("#matched");
  const graphs = [...section.querySelectorAll(".flame")].map(figure => {
    const path = [];
    const boxes = [...figure.querySelectorAll("svg svg")].map(element => {
      const depth = element.getAttribute("y") / rowHeight, lines = element.querySelector("title").textContent.split("\n");
      const box = {
        element, lines, symbol: element.dataset.symbol ?? lines[0], caller: path[depth - 1], callees: [],
        x: parseFloat(element.getAttribute("x")), width: parseFloat(element.getAttribute("width")),
      };
      box.caller?.callees.push(box);
      return path[depth] = box;
    });
    return { figure, boxes, frame: figure.querySelector(".boxes"), tab: section.querySelector(`[data-tab="${figure.dataset.flame}"]`) };
  });
  const under = (box, other) => box === other || box.caller !== undefined && under(box.caller, other);
  const help = status.textContent;
  let graph, pointed;

  // A name that does not fit loses its package, and then its receiver, since its end tells most.
  function label(name, pixels) {
    if (pixels <= 28) return "";
    while (name.length * letterWidth > pixels && /^[^.[]+\.(?!func\d+|\d)/.test(name)) name = name.slice(name.indexOf(".") + 1);
    return name;
  }

  function point(box) {
    pointed?.element.classList.remove("pointed");
    pointed = box;
    box.element.classList.add("pointed");
    status.textContent = box.lines.filter(line => line).join(" · ");
  }

  function zoom(root) {
    const pixels = graph.frame.clientWidth;
    let height = 0;
    for (const box of graph.boxes) {
      const above = under(root, box), width = above ? 100 : 100 * box.width / (root.width || 1);
      box.element.style.display = above || under(box, root) ? "" : "none";
      box.element.setAttribute("x", (above ? 0 : 100 * (box.x - root.x) / (root.width || 1)) + "%");
      box.element.setAttribute("width", width + "%");
      box.element.querySelector("text").textContent = label(box.lines[0], width * pixels / 100);
      if (box.element.style.display === "" && width * pixels / 100 > 1) height = Math.max(height, box.element.y.baseVal.value + rowHeight);
    }
    graph.frame.firstChild.setAttribute("height", height);
  }

  function find() {
    const wanted = search.value.trim().toLowerCase();
    const visit = box => {
      const hit = wanted !== "" && box.caller !== undefined && [box.lines[0], box.symbol].some(name => name.toLowerCase().includes(wanted));
      box.element.classList.toggle("match", hit);
      const below = box.callees.reduce((sum, callee) => sum + visit(callee), 0);
      return hit ? box.width : below;
    };
    const share = visit(graph.boxes[0]);
    matched.textContent = wanted === "" ? "" : share === 0 ? "No match" : `Matches take ${share.toFixed(1)}%`;
  }

  function show(chosen) {
    graph = chosen;
    pointed?.element.classList.remove("pointed");
    pointed = undefined;
    status.textContent = help;
    for (const other of graphs) {
      other.figure.hidden = other !== graph;
      other.tab.setAttribute("aria-pressed", other === graph);
    }
    zoom(graph.boxes[0]);
    find();
  }

  function press(event) {
    const box = graph.boxes.includes(pointed) ? pointed : graph.boxes[0], beside = box.caller?.callees ?? [];
    const moves = {
      ArrowUp: box.caller, ArrowDown: box.callees[0], Enter: box, Escape: graph.boxes[0],
      ArrowLeft: beside[beside.indexOf(box) - 1], ArrowRight: beside[beside.indexOf(box) + 1],
    };
    if (!(event.key in moves) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    point(moves[event.key] ?? box);
    if (!event.key.startsWith("Arrow") || pointed.element.style.display === "none") zoom(pointed);
    pointed.element.scrollIntoView({ block: "nearest" });
  }

  for (const one of graphs) {
    const onBox = use => event => {
      const box = one.boxes.find(box => box.element === event.target.parentNode);
      if (box) use(box);
    };
    one.tab.addEventListener("click", () => show(one));
    one.frame.addEventListener("pointerover", onBox(point));
    one.frame.addEventListener("click", onBox(zoom));
    one.frame.addEventListener("keydown", press);
  }
  search.addEventListener("input", find);
  section.querySelector("[data-reset]").addEventListener("click", () => {
    search.value = "";
    show(graph);
  });
  show(graphs[0]);
}
