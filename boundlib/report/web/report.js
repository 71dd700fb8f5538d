// Draws the report's figures, and saves what its buttons offer from the data inside the file.

const { config, exports: saved } = JSON.parse(document.getElementById("data").textContent);
const plots = new Map();
for (const place of document.querySelectorAll("[data-figure]")) {
  const drawing = plot(Plotly);
  place.append(drawing.node);
  plots.set(place.dataset.figure, drawing);
}
const drawAll = () => plots.forEach((drawing, name) => drawing.show(saved[name].figure, config));
drawAll();

for (const button of document.querySelectorAll(".bl-exports button")) {
  const [name, format] = [button.parentNode.dataset.name, button.textContent.toLowerCase()];
  button.onclick = () => format === "csv"
    ? saveFile(`${name}.csv`, URL.createObjectURL(new Blob(["\ufeff", saved[name].csv], { type: "text/csv" })))
    : plots.get(name).save(name, format);
}

// On paper nothing is folded away, and the figures have one width, whatever the window's.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((fold) => (fold.open = true));
  document.body.classList.add("bl-printing");
  drawAll();
});
addEventListener("afterprint", () => {
  folded.forEach((fold) => (fold.open = false));
  document.body.classList.remove("bl-printing");
});
