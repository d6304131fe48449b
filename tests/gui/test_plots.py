"""Plotting a field of an event, from the command line and from the event's details."""


def choose(window, link):
    box = window.box(link)
    window.click((box.x + box.width - 10, box.y + box.height // 2))


def select_a_free(window):
    window.key("ctrl+f", "ctrl+a")
    window.type("free")
    window.wait_for_rows("Events", "Event: FREE")
    window.key("Return")


def test_a_plot_is_removed_and_added_again(launch, fixtures):
    trace = fixtures / "psf" / "freertos-4.11.1-heap-leak.psf"
    window = launch(trace, "--plot", "FREE.bytes", "--plot", "FREE.nothing")
    window.wait_for_text("1 Warning")
    window.key("ctrl+3")
    select_a_free(window)
    choose(window, "Remove Plot")
    window.wait_for_text("Busiest")
    select_a_free(window)
    choose(window, "Plot")
    window.wait_for_text("Busiest")
    select_a_free(window)
    window.wait_for_text("Remove Plot")
