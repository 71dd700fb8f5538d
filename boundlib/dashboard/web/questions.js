export default {
  render({ model, el }) {
    const list = make("div");
    const title = make("h3", {}, "Your answer changes the result");
    const root = place(el, make("div.bl.bl-doubts", {}, title, list, statusLine(model).node));
    follow(model, "questions", (questions) => {
      root.hidden = !questions.length;
      list.replaceChildren(...questions.map(({ text, answers }, at) => {
        const button = (answer) => make("button.bl-button", { onclick: () => model.send({ do: "answer", place: at, answer }) }, answer);
        return make("div.bl-doubt", {}, make("p", {}, text), make("div", {}, ...answers.map(button)));
      }));
    });
    model.send({ do: "hello" });
  },
};
