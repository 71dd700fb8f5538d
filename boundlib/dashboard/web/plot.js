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

// One figure. It draws only while it has a width (so not in a closed fold or a hidden section), and follows that width.
// Scrolled mostly out of sight, it waits for a call of `draw`.
function plot(Plotly) {
  const canvas = make("div.bl-plot");
  let wanted, drawn, inSight;
  function draw() {
    const width = canvas.clientWidth;
    if (!width || !wanted || drawn === width + wanted) return;
    drawn = width + wanted;
    const { data, layout, config } = JSON.parse(wanted);
    Plotly.react(canvas, data, { ...layout, width }, config);
  }
  const sizes = new ResizeObserver(() => requestAnimationFrame(draw));
  const sight = new IntersectionObserver((entries) => (inSight = entries.at(-1).intersectionRatio >= 0.3) && draw(), { threshold: 0.3 });
  sizes.observe(canvas);
  sight.observe(canvas);
  return {
    node: canvas,
    show(figure, config) {
      wanted = JSON.stringify({ ...figure, config });
      canvas.style.height = `${figure.layout.height ?? 360}px`;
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
