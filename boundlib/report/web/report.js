// Draws the report's figures, and saves what its buttons offer from the data inside the file.

const { config, exports: saved } = JSON.parse(document.getElementById("data").textContent);
const place = (name) => document.querySelector(`[data-figure="${name}"]`);

function drawAll() {
  for (const node of document.querySelectorAll("[data-figure]")) {
    const { data, layout } = structuredClone(saved[node.dataset.figure].figure);
    node.style.height = `${layout.height}px`;
    Plotly.react(node, data, { ...layout, width: node.clientWidth }, config);
  }
}
drawAll();
addEventListener("resize", drawAll);

for (const button of document.querySelectorAll(".bl-exports button")) {
  const [name, format] = [button.parentNode.dataset.name, button.textContent.toLowerCase()];
  button.onclick = async () => {
    const href = format === "csv"
      ? URL.createObjectURL(new Blob(["\ufeff", saved[name].csv], { type: "text/csv" }))
      : await Plotly.toImage(place(name), { format, width: null, height: null, scale: format === "png" ? 3 : 1 });
    Object.assign(document.createElement("a"), { download: `${name}.${format}`, href }).click();
  };
}

// On paper nothing is folded away, and the figures have one width, whatever the window's.
let folded = [];
function setPrinting(printing) {
  if (printing) folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((fold) => (fold.open = printing));
  document.body.classList.toggle("bl-printing", printing);
  drawAll();
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
