// The page round the widgets: plotly.js, and the message for a kernel that has gone.

window.boundlibPlotly = new Promise((resolve) => (window.plotlyArrived = () => resolve(window.Plotly)));
window.voila_heartbeat = () => {};

// A figure that a lesson shows by itself, outside a panel.
async function drawBeside(script, { data, layout, config }) {
  const canvas = script.previousElementSibling;
  canvas.style.height = `${layout.height ?? 450}px`;
  const Plotly = await window.boundlibPlotly;
  new ResizeObserver(() => canvas.clientWidth && Plotly.react(canvas, data, { ...layout, width: canvas.clientWidth }, config)).observe(canvas);
}

{
  let leaving = false, lostSince;
  addEventListener("beforeunload", () => (leaving = true));
  // A page restored by the Back button has already freed its kernel.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  function stop() {
    const dialog = document.getElementById("stopped");
    if (!leaving && !dialog.open) dialog.showModal();
  }
  let kernel;
  setInterval(() => {
    if (!window.jupyterapp) return;
    if (!kernel) {
      kernel = window.jupyterapp.widgetManager?.kernel;
      kernel?.statusChanged.connect((_, status) => /restarting|dead/.test(status) && stop());
    }
    lostSince = kernel?.connectionStatus === "connected" ? undefined : (lostSince ?? Date.now());
    if (kernel?.connectionStatus === "connected") kernel.everConnected = true;
    const lost = kernel?.everConnected && Date.now() - lostSince > 15_000;
    if (!kernel || lost || document.querySelector(".bl-dashboard .jupyter-widgets.jupyter-widgets-error-widget")) stop();
  }, 500);
}
