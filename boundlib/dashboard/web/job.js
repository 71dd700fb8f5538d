export default {
  render({ model, el }) {
    el.append(make("div.bl.bl-job", {}, statusLine(model)));
    model.send({ do: "hello" });
  },
};
