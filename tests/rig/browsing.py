"""What a user does on the page."""

from playwright.sync_api import expect


def go(page, screen):
    page.get_by_role("navigation").get_by_role("link", name=screen).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def save(page):
    press(page, "Save")
    expect(page.get_by_text("Not saved yet")).to_be_hidden()


def on_picture(page, x, y):
    page.locator(".stage:not(.blank)").scroll_into_view_if_needed()
    box = page.locator(".stage").bounding_box()
    return {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}


def swipe(page, start, end):
    if page.context.browser.browser_type.name != "chromium":  # only that takes a finger's path
        drag(page, start, end)
        return
    touch, points = page.context.new_cdp_session(page), [on_picture(page, *point) for point in (start, end)]
    for kind, touched in (("touchStart", points[:1]), ("touchMove", points[1:]), ("touchEnd", [])):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touched})


def drag(page, start, end):
    page.mouse.move(**on_picture(page, *start))
    page.mouse.down()
    page.mouse.move(**on_picture(page, *end), steps=3)
    page.mouse.up()


def answering(page, yes):
    """The browser's next question is answered so. Returns a list that then has its text."""
    asked = []
    page.once("dialog", lambda one: (asked.append(one.message), one.accept() if yes else one.dismiss()))
    return asked
