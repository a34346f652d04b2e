import numpy as np
import pytest

from factwalk.models.local.choices import weigh

END, STOP = 0, 1


def walk(options, table):
    """`table` maps the start of a reply to probabilities of next tokens. Token 9 takes what is left."""
    asked = []

    def next_logits(reply):
        asked.append(tuple(reply))
        given = table[tuple(reply)]
        probabilities = [given.get(token, 1e-12) for token in range(9)] + [1 + 1e-9 - sum(given.values())]
        return np.log(np.array(probabilities, np.float32)) + 50

    return weigh(options, {END, STOP}, next_logits), asked


def test_one_pass_tells_apart_options_that_start_differently():
    choice, asked = walk([[2, 5, 6], [3, 7]], {(): {2: 0.1, 3: 0.3}})
    assert (choice.index, asked) == (1, [()])
    assert choice.probabilities == pytest.approx((0.25, 0.75), abs=1e-4)
    assert choice.confidence == pytest.approx(0.4, abs=1e-4)


def test_a_shared_run_is_skipped_and_the_best_leaf_wins_over_the_best_branch():
    choice, asked = walk(
        [[2, 4, 4, 5], [2, 4, 4, 6], [3]], {(): {2: 0.6, 3: 0.4}, (2, 4, 4): {5: 0.1, 6: 0.1}}
    )
    assert (choice.index, asked) == (2, [(), (2, 4, 4)])
    assert choice.probabilities == pytest.approx((0.3, 0.3, 0.4), abs=1e-4)


def test_every_way_of_ending_counts_for_an_option_that_starts_another():
    choice, _ = walk([[2], [2, 3]], {(2,): {END: 0.2, STOP: 0.2, 3: 0.1}})
    assert choice.probabilities == pytest.approx((0.8, 0.2), abs=1e-4)


def test_a_full_stop_that_continues_an_option_is_not_also_an_end():
    choice, _ = walk([[2], [2, STOP, 3]], {(2,): {END: 0.1, STOP: 0.3}})
    assert choice.probabilities == pytest.approx((0.25, 0.75), abs=1e-4)


def test_an_unlikely_branch_is_split_without_a_pass():
    choice, asked = walk([[2], [3, 4], [3, 5]], {(): {2: 0.99, 3: 0.01}})
    assert asked == [()]
    assert choice.probabilities == pytest.approx((0.99, 0.005, 0.005), abs=1e-4)


def test_options_with_the_same_tokens_share_evenly():
    choice, _ = walk([[2, 3], [2, 3]], {(): {2: 0.3}})
    assert (choice.probabilities, choice.confidence) == ((0.5, 0.5), pytest.approx(0.3, abs=1e-4))
