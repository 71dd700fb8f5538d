export default {
  render({ model, el }) {
    el.append(make("div.bl.bl-job", {}, statusLine(model).node));
    model.send({ do: "hello" });
  },
};
