"""The argument checks that libraries borrow."""

import pytest

from mindspore import Tensor, _checkparam as checks

ROWS = [
    (checks.check_input_format, ["NCHW"], ["NHWC"], ValueError),
    (checks.check_file_name_by_regular, ["a/b-1.ckpt"], ["a/"], ValueError),
    (checks.check_file_name_by_regular, ["a"], [1], TypeError),
    (checks.check_pad_value_by_mode, ["pad", 1, "Op"], ["same", 1, "Op"], ValueError),
    (checks.check_valid_input, ["x", 0, "Op"], ["x", None, "Op"], ValueError),
    (checks.check_element_type_of_dict, ["x", {1: "a"}, int, str], ["x", {1: 2}, int, str], TypeError),
    (checks.check_size_and_element_type_of_tuple, ["x", (1, 2), 2, int], ["x", (1,), 2, int], ValueError),
    (checks.check_axis_type, [(0, 1)], [[0], True, True, False], TypeError),
    (checks.twice_sequence, [[1, 2]], [[1, 2, 3]], TypeError),
    (lambda x: checks.check_input_data(x, data_class=Tensor), [[Tensor(1), None]], [{"x": 1}], TypeError),
]


@pytest.mark.parametrize(("check", "good", "bad", "error"), ROWS)
def test_passes_good_arguments_only(check, good, bad, error):
    check(*good)
    with pytest.raises(error):
        check(*bad)
