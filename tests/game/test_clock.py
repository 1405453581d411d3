from toolgun.game.clock import GameClock


def test_a_late_status_does_not_put_events_in_the_future():
    clock = GameClock()
    clock.note_status(10, now=1000.5)
    assert clock.when(11, now=1001) == 1001
    clock.note_status(12, now=1002.5)
    assert clock.when(13, now=1003.25) == 1003


def test_buffered_events_keep_their_age():
    clock = GameClock()
    clock.note_status(60, now=1000)
    assert clock.when(10, now=1000) == 950


def test_it_follows_a_clock_that_was_set():
    clock = GameClock()
    clock.note_status(10, now=1000)
    clock.note_status(11, now=5000)
    assert clock.when(12, now=5001) == 5001
