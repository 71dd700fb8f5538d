from playwright.sync_api import expect

from benchmarks.visitor import figures, settle, until


def test_a_student_works_through_a_lesson_from_a_teachers_link(visit):
    page = visit("lessons/1-bayes-error.ipynb?gauge.cracked=0.1&gauge.miss=10")
    settle(page)
    expect(page.locator(".bl-answer")).to_contain_text("Your rule costs")
    assert "Prediction(" not in page.inner_text("body")

    outcome = page.get_by_text("The foundry needs a new gauge")
    page.get_by_role("button", name="About 15").click()
    expect(outcome).to_be_hidden()
    page.get_by_text("Explore the figure").click()
    expect(outcome).to_contain_text("The answer is")
    expect(page.get_by_role("button", name="About 31")).to_be_disabled()

    before = figures(page)
    page.get_by_role("button", name="The puzzle").click()
    page.locator("input[name=threshold]").fill("0.5")
    expect(page.locator(".bl-answer")).to_contain_text("That is the floor")
    until(lambda: all(old != new for old, new in zip(before, figures(page), strict=True)))

    row = page.locator(".bl-question form", has_text="Two in three cracked")
    for typed, reply in ("30.9", "the old threshold"), ("a third", "Type a number"), ("0,27", "Right"):
        row.locator("input").fill(typed)
        row.locator("input").press("Enter")
        expect(row).to_contain_text(reply)

    solution = page.get_by_text("the commoner class takes more ground")
    expect(solution).to_be_hidden()
    page.get_by_text("Answer", exact=True).first.click()
    expect(solution).to_be_visible()


def test_a_link_restores_both_figures_of_a_lesson_and_its_unit(visit):
    page = visit("lessons/4-ensembles.ipynb")
    settle(page)
    page.get_by_role("button", name="All the sources").click()
    page.get_by_role("button", name="nats").first.click()
    page.get_by_role("button", name="Useless alone").click()
    page.wait_for_url(lambda url: all(key in url for key in ("ensemble.sources", "unit=nats", "pair.second")))
    settle(page)
    student = visit(page.url)
    for at, answer in enumerate(page.locator(".bl-answer").all_text_contents()):
        expect(student.locator(".bl-answer").nth(at)).to_have_text(answer)
    settle(student)
    assert figures(student) == figures(page)
