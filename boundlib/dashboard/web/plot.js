// plotly.js reaches a page once: by the page's own script tag where it has one, otherwise from the kernel.
function loadPlotly(model) {
  globalThis.boundlibPlotly ??= new Promise((resolve) => {
    model.on("msg:custom", (message, buffers) => {
      if (!message.plotly) return;
      const src = URL.createObjectURL(new Blob(buffers, { type: "text/javascript" }));
      document.head.append(make("script", { src, onload: () => resolve(globalThis.Plotly) }));
    });
    model.send({ do: "plotly" });
  });
  return globalThis.boundlibPlotly;
}

// One figure, given as JSON. It draws only while it has a width (so not in a closed fold or a hidden section), and follows that width.
// Scrolled mostly out of sight, it waits for a call of `draw`.
function plot(Plotly, config) {
  const canvas = make("div.bl-plot");
  let wanted, drawn, inSight;
  function draw() {
    const width = canvas.clientWidth;
    if (!width || !wanted || (width === drawn?.width && wanted === drawn.figure)) return;
    const { data, layout } = JSON.parse(wanted);
    // Given a config, plotly compares it with the last, which takes a tenth of a redraw.
    Plotly.react(canvas, data, { ...layout, width }, drawn ? undefined : config);
    drawn = { width, figure: wanted };
  }
  const sizes = new ResizeObserver(() => requestAnimationFrame(draw));
  const sight = new IntersectionObserver((entries) => (inSight = entries.at(-1).intersectionRatio >= 0.3) && draw(), { threshold: 0.3 });
  sizes.observe(canvas);
  sight.observe(canvas);
  return {
    node: canvas,
    show(figure, height) {
      wanted = figure;
      canvas.style.height = `${height}px`;
      if (inSight) draw();
    },
    draw,
    async save(name, format) {
      draw();
      const size = { width: null, height: null, scale: format === "png" ? 3 : 1 };
      saveFile(`${name}.${format}`, await Plotly.toImage(canvas, { format, ...size }));
    },
    remove() {
      sizes.disconnect();
      sight.disconnect();
      Plotly.purge(canvas);
    },
  };
}
