export default {
  render({ model, el }) {
    const outcome = make("p");
    const fold = make("details", { hidden: true }, make("summary", {}, "Noted. Explore the figure below, then open this."), outcome);
    const choose = (chosen) => {
      for (const button of buttons) Object.assign(button, { disabled: true, ariaPressed: button.textContent === chosen });
      const right = model.get("right");
      const verdict = make("b", {}, chosen === right ? "You were right. " : `The answer is “${right}”. `);
      outcome.replaceChildren(verdict, model.get("why"));
      fold.hidden = false;
    };
    const buttons = model.get("options").map((text) => make("button.bl-button", { onclick: () => choose(text) }, text));
    place(el, make("div.bl.bl-question", {}, make("div.bl-options", { role: "group" }, ...buttons), fold));
  },
};
