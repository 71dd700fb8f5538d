export default {
  render({ model, el }) {
    const ask = fileAsker(model);
    const button = make("button.bl-button.bl-primary", { onclick: () => ask({ do: "download" }) }, "Download report");
    place(el, make("div.bl.bl-download", {}, button, statusLine(model).node));
  },
};
