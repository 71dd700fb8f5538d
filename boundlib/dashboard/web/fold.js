export default {
  render({ model, el }) {
    const fold = make("details.bl-card", {}, make("summary", { style: "font-weight: 600" }, model.get("title")));
    fold.ontoggle = () => model.send({ do: "toggle", opened: fold.open });
    follow(model, "opened", (opened) => {
      fold.open = opened;
      fold.style.marginBottom = opened ? "14px" : "0";
    });
    place(el, make("div.bl", {}, fold));
    open(model);
  },
};
