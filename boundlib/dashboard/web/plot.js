// plotly.js reaches a page once: by the page's own script tag where it has one, otherwise from the kernel.
function loadPlotly(model) {
  if (globalThis.boundlibPlotly) return globalThis.boundlibPlotly;
  const page = (globalThis.boundlibAsked ??= { ticket: String(Math.random()) });
  page.plotly ??= new Promise((resolve) => (page.arrived = () => resolve((globalThis.boundlibPlotly = globalThis.Plotly))));
  model.on("msg:custom", (message, buffers) => {
    if (!message.plotly) return;
    const src = URL.createObjectURL(new Blob(buffers, { type: "text/javascript" }));
    document.head.append(make("script", { src, onload: page.arrived }));
  });
  model.send({ do: "plotly", page: page.ticket });
  return page.plotly;
}

const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };

// All of a figure but its traces' arrays. While that stays the same, plotly can move the marks and leave the rest.
function frameOf(data, layout) {
  const movable = layout.xaxis?.range && layout.yaxis?.range && data.every(({ type }) => type === "scatter" || type === "bar");
  return movable && JSON.stringify([layout, ...data.map((trace) => JSON.stringify(trace, (_, each) => (Array.isArray(each) ? [] : each)))]);
}

// One figure, given as JSON. It draws only while it has a width (so not in a closed fold or a hidden section), and follows
// that width. Scrolled mostly out of sight it waits for a call of `draw`, which also draws afresh what was only moved.
function plot(Plotly, config) {
  const canvas = make("div.bl-plot");
  let wanted, drawn, inSight;
  function draw(quickly = false) {
    const width = canvas.clientWidth;
    if (!width || !wanted || (width === drawn?.width && wanted === drawn.figure && (quickly || !drawn.moved))) return;
    const { data, layout } = JSON.parse(wanted);
    const frame = frameOf(data, Object.assign(layout, { width }));
    const moved = quickly && frame && frame === drawn?.frame;
    // A newer move rejects one that still waits for its turn, and so does an empty one.
    if (moved || drawn?.moved) Plotly.animate(canvas, moved ? { data } : [], AT_ONCE).catch(() => {});
    // Given a config, plotly compares it with the last, which takes a tenth of a redraw.
    if (!moved) Plotly.react(canvas, data, layout, drawn ? undefined : config);
    drawn = { width, figure: wanted, frame, moved };
  }
  const sizes = new ResizeObserver(() => requestAnimationFrame(() => draw()));
  const sight = new IntersectionObserver((entries) => (inSight = entries.at(-1).intersectionRatio >= 0.3) && draw(), { threshold: 0.3 });
  sizes.observe(canvas);
  sight.observe(canvas);
  return {
    node: canvas,
    show(figure, height) {
      wanted = figure;
      canvas.style.height = `${height}px`;
      if (inSight) draw(true);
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
