def follow(control):
    """Clicks something that leads to a page, and waits until that page is whole and its scripts have run."""
    with control.page.expect_navigation():
        control.click()
