export default {
  render({ model, el }) {
    const rows = model.get("labels").map((label) => {
      const reply = make("span.bl-reply", { role: "status" });
      const box = make("input", { type: "text", ariaLabel: label, autocomplete: "off", oninput: () => (reply.textContent = "") });
      const ask = (event) => {
        event.preventDefault();
        model.send({ do: "judge", label, text: box.value });
      };
      box.onkeyup = (event) => event.key === "Enter" && ask(event); // JupyterLab swallows the press that would submit
      model.on("msg:custom", (message) => {
        if (message.label !== label) return;
        reply.textContent = message.reply;
        reply.dataset.right = message.right;
      });
      const field = make("label", {}, make("span", {}, label), box, make("span", {}, model.get("unit")));
      return make("form", { onsubmit: ask }, field, make("button.bl-button", {}, "Check"), reply);
    });
    place(el, make("div.bl.bl-question", {}, ...rows));
  },
};
