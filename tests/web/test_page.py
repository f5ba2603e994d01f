"""The page in Chromium, as its users meet it."""

import re

import pytest
from playwright.sync_api import expect

from byname.linkage.decisions import read_decisions
from byname.web import Access

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=isinstance(name, str))


def go(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()


def press(page, key, saved):
    page.keyboard.press(key)
    expect(page.locator("#review-saved")).to_contain_text(saved)
    expect(page.locator("#review")).to_have_attribute("aria-busy", "false")


def review(page):
    go(page, "Link")
    button(page, "Start").click()
    expect(page.locator(".sides")).to_be_visible()


def decisions(folder):
    return read_decisions(folder / "byname-decisions.csv")["decision"].to_list()


def test_searching_by_keyboard_with_chips_and_breadth(api, visit):
    page = visit(api)
    expect(page.get_by_text("Search 42 records in 3 files")).to_be_visible()
    page.keyboard.type("Peggy Bar")
    names, margaret = page.locator(".result h2"), page.locator(".result", has_text="tree.ged · I3")
    expect(names.first).to_have_text("Peggy Barns")
    page.keyboard.type("ns")
    expect(margaret).to_contain_text("Barns → Barnes: spelling")
    expect(margaret.locator("mark")).to_have_text(["Margaret", "Barnes"])
    expect(margaret).to_contain_text(re.compile("3 MAY 1840, Dayton.*Thomas Barnes"))

    chip = button(page, "Margaret 1")
    chip.press("Space")
    expect(margaret).to_have_count(0)
    expect(chip).to_be_focused()
    page.reload()
    expect(chip).to_have_attribute("aria-pressed", "false")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    expect(names).to_have_text(["Peggy Barns"])
    with page.expect_download() as saving:
        button(page, "Download as CSV").click()
    assert saving.value.suggested_filename == "byname-search.csv"
    assert saving.value.path().read_text("utf-8").count("Peggy Barns,F") == 1


def test_empty_and_error_states(api, visit):
    page = visit(api, "/#search?name=Zzyzx+Qwfp")
    expect(page.get_by_text("No one was found")).to_be_visible()
    button(page, "Search more broadly").click()
    expect(page.get_by_label("Broad", exact=True)).to_be_checked()
    page.get_by_label("Born").fill("soon")
    expect(page.get_by_role("alert")).to_contain_text('"soon" is not a date')
    page.get_by_label("Born").fill("")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.route("**/api/**", lambda request: request.abort())
    page.get_by_label("Name", exact=True).fill("Hale")
    expect(page.get_by_role("alert")).to_contain_text("byname does not answer")


def test_dropping_and_choosing_files(serve, visit, folder):
    page = visit(serve(access=Access(upload_bytes=5000)))
    expect(page.get_by_text("Drop family trees or tables here")).to_be_visible()
    for name, text, words in (("letter.ged", "Dear aunt", "not GEDCOM"), ("long.csv", "x" * 5001, "is over")):
        page.evaluate(DROP, [name, text])
        expect(page.get_by_role("alert")).to_contain_text(words)
    page.evaluate(DROP, ["indentures.csv", "Pg,Bound To\n1,Margt. Barnes\n2,John Hale\n"])
    page.get_by_label("Or the whole name").select_option("Bound To")
    button(page, "Open").click()
    with page.expect_file_chooser() as choosing:
        button(page, "Choose files").click()
    choosing.value.set_files(folder / "census.csv")
    expect(page.locator(".file h3")).to_have_text(["indentures.csv", "census.csv"])
    button(page, "Close census.csv").click()
    expect(page.locator(".file")).to_have_count(1)
    page.get_by_role("link", name="Search them").click()
    page.get_by_label("Name", exact=True).fill("Peggy Barns")
    expect(page.locator(".result h2")).to_have_text(["Margt. Barnes"])


def test_splitting_and_joining_in_one_click(api, visit, own_catalog):
    page = visit(api, "/#names?name=Margaret")
    peggy = page.get_by_role("region", name="Nicknames").get_by_role("listitem").filter(has_text="Peggy")
    expect(peggy).to_contain_text("1 record")
    button(page, "Split Peggy").click()
    expect(page.get_by_role("region", name="Kept apart")).to_contain_text("Peggy")
    assert "Peggy\tMargaret\tgiven\tsplit" in own_catalog.read_text()
    button(page, "Join Peggy").click()
    expect(page.get_by_role("region", name="Joined by you")).to_contain_text("Peggy")
    expect(page.get_by_text(str(own_catalog))).to_be_visible()
    page.get_by_role("radio", name="Region").check()
    expect(page.get_by_role("region", name="France")).to_contain_text("Marguerite")


def test_reviewing_by_keys_in_two_tabs(serve, visit, folder):
    api = serve("baptisms.csv", "census.csv")
    page = visit(api)
    review(page)
    button(page, re.compile("^Accepted")).click()
    expect(page.locator("#review")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#decisions-place")).to_contain_text(str(folder / "byname-decisions.csv"))
    assert page.locator(".evidence .for").first.bounding_box()["width"] > 0
    first = page.locator(".sides bdi").all_inner_texts()
    press(page, "d", "are different")
    assert decisions(folder) == ["different"]
    second = page.locator(".sides bdi").all_inner_texts()
    press(page, "s", "are the same")
    press(page, "u", "are undecided again")
    assert page.locator(".sides bdi").all_inner_texts() == second != first
    assert decisions(folder) == ["different", "same", "undecided"]

    other = visit(api, "/#link")
    button(other, re.compile("^Accepted")).click()
    expect(other.locator("#review")).to_have_attribute("aria-busy", "false")
    expect(other.locator("#queue .badge")).to_have_text(["Different"])
    press(other, "s", "are the same")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#queue .badge")).to_have_text(["Different", "Same"])
    with page.expect_download() as saving:
        button(page, "Download as CSV").click()
    links = saving.value.path().read_text("utf-8")
    assert ",".join(second) in links
    assert ",".join(first) not in links


def test_a_rival_can_be_opened_and_a_failed_save_is_not_confirmed(serve, visit, folder):
    page = visit(serve("tree.ged", "census.csv"))
    review(page)
    button(page, re.compile("^All")).click()
    expect(page.locator("#review")).to_have_attribute("aria-busy", "false")
    page.locator("#queue button", has_text="Margaret Barnes").first.click()
    page.locator(".rivals button", has_text="Peggie Barns").first.click()
    expect(page.locator(".sides bdi")).to_have_text(["Peggie Barns", "Peggy Barns"])
    (folder / "byname-decisions.csv").mkdir()
    page.keyboard.press("s")
    expect(page.get_by_role("alert")).to_contain_text("The decision was not saved")
    expect(page.locator(".badge")).to_have_count(0)
    expect(page.locator(".sides bdi").first).to_have_text("Peggie Barns")


def test_markup_in_a_file_is_shown_as_text(serve, visit):
    api, markup = serve(), "<u>Hale</u>"
    for name in ("<u>one.csv", "two.csv"):
        api.drop(name, f"id,name,birth_place,{markup}\n{markup},Abigail {markup},{markup},{markup}\n")
    page = visit(api, "/#search?name=Abigail")
    expect(page.locator(".result").first).to_contain_text(f"<u>one.csv · {markup}")
    review(page)
    expect(page.locator(".sides tbody")).to_contain_text(markup)
    go(page, "Names")
    page.get_by_label("Name to explore").fill(markup)
    expect(page.locator(".explored-head h2")).to_have_text(markup)
    expect(page.locator("u")).to_have_count(0)


@pytest.mark.parametrize("width", [320, 800])
def test_nothing_overflows_a_narrow_screen(api, visit, width):
    def fits(shown):
        expect(page.locator(shown).first).to_be_visible()
        return page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")

    api.drop(f"{'parish_register_' * 5}.csv", f"name\nPeggy Barns {'Featherstonehaugh' * 3}\n")
    page = visit(api, "/#search?name=Peggy+Barns", width)
    assert fits(".result")
    expect(page.locator(".result").first).to_be_in_viewport()
    review(page)
    assert fits(".evidence")
    go(page, "Files")
    assert fits(".file")
    page.goto(f"{api.address}/#names?name=Margaret")
    assert fits(".group")
    page.goto(f"{api.address}/docs")
    assert fits("details")


def test_the_printed_address_signs_in_and_the_docs_try_the_api(command, visit):
    api = command("census.csv", "--no-browser", "--token", "a-token-for-these-tests")
    page = visit(api, api.printed.removeprefix(api.address))
    expect(page.get_by_text("Search 18 records in 1 file")).to_be_visible()
    assert "token" not in page.url
    page.get_by_role("link", name="API and OpenRefine").click()
    paths = api.json("/openapi.json", token="a-token-for-these-tests")["paths"]
    expect(page.locator("details")).to_have_count(sum(map(len, paths.values())))
    page.get_by_text("Find a person").click()
    button(page, "Try it").click()
    expect(page.locator("pre:visible")).to_contain_text('"id": "c3"')
