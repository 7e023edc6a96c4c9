from tests.hardening.programs import run_program


def test_input_past_each_limit_is_refused_in_little_time_and_memory():
    assert not run_program("past_limits", megabytes=700)
