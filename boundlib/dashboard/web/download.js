export default {
  render({ model, el }) {
    const ask = fileAsker(model);
    const button = make("button.bl-button.bl-primary", { onclick: () => ask({ do: "download" }) });
    follow(model, "label", (label) => (button.textContent = label));
    el.append(make("div.bl.bl-download", {}, button, statusLine(model).node));
  },
};
